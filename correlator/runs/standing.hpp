#pragma once

#include <map>
#include <set>
#include <string>

#include "correlator/runs/runs.hpp"

// Standing tokens belong to an environment and to no one run: any sighting of one is a leak. This
// module issues them, and opens the runs that hold their sightings. It runs on the transaction's
// thread.
namespace canary {

// How long one run takes an environment's sightings.
constexpr Duration standing_period = std::chrono::hours(24);

// The token of `canary env host`.
std::string standing_token(TokenKey key, const Environment& environment);

// For a probe that runs with no launcher. A check keeps its token until the next rotation.
Plan standing_plan(Transaction& transaction, TokenKey key, const Announcement& fleet,
                   RunRequest request, PolicySigners signers);

// Finds the runs that sightings of standing tokens are added to, within one transaction.
class StandingRuns {
 public:
  StandingRuns(Transaction& transaction, PolicySigners signers)
      : transaction_(transaction), signers_(signers) {}

  // The id of the check; empty if no plan has had that number.
  std::string check_named(std::uint16_t number);
  // Whether the environment's policy tolerates a look-up of that check's token.
  bool tolerates_dns(const std::string& environment, std::uint16_t number);
  // Whether it waives that check, at `ports` if it is a sweep.
  bool waives(const std::string& environment, std::uint16_t number, const PortSet& ports);
  // Opens one if the latest is a day old, has an incident that was resolved, or is of tokens that
  // were rotated.
  std::string run_for(const std::string& environment, Time arrived);
  // Whether run_for() has returned that run.
  [[nodiscard]] bool holds(const std::string& run) const { return runs_.contains(run); }
  // `rows` is a JSON list of Hit, each with its `run`. The caller has locked those runs.
  void add_hits(const std::string& rows);

 private:
  struct Open {
    std::string id;
    Time until;
  };

  const std::vector<Check>& checks();
  const Policy& policy_of(const std::string& environment);

  Transaction& transaction_;
  PolicySigners signers_;
  std::vector<Check> checks_;
  std::map<std::string, Policy> policies_;
  std::map<std::string, Open> open_;
  std::set<std::string> runs_;
};

}  // namespace canary
