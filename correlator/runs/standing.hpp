#pragma once

#include <map>
#include <string>

#include "correlator/runs/runs.hpp"

// Standing tokens belong to an environment and to no one run: any sighting of one is a leak. This
// module issues them, and opens the runs that hold their sightings. It runs on the transaction's
// thread.
namespace canary {

// The token of `canary env host`.
std::string standing_token(TokenKey key, const Environment& environment);

// For a probe that runs with no launcher. A check keeps its token until the next rotation.
Plan standing_plan(Transaction& transaction, TokenKey key, const Announcement& fleet,
                   RunRequest request);

// Finds the runs that sightings of standing tokens are added to, within one transaction.
class StandingRuns {
 public:
  explicit StandingRuns(Transaction& transaction) : transaction_(transaction) {}

  // The id of the check; empty if no plan has had that number.
  std::string check_named(std::uint16_t number);
  // Whether the environment's policy tolerates a look-up of that check's token.
  bool tolerates_dns(const std::string& environment, std::uint16_t number);
  // Whether it waives that check, at `ports` if it is a sweep.
  bool waives(const std::string& environment, std::uint16_t number, const PortSet& ports);
  // Opens one if none is under ten minutes old.
  std::string run_for(const std::string& environment, Time arrived);

 private:
  struct Open {
    std::string id;
    Time until;
  };

  const std::vector<Check>& checks();
  const Policy& policy_of(const std::string& environment);

  Transaction& transaction_;
  std::vector<Check> checks_;
  std::map<std::string, Policy> policies_;
  std::map<std::string, Open> open_;
};

}  // namespace canary
