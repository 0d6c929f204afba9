#pragma once

#include <map>
#include <mutex>
#include <set>

#include "common/model/coverage/local_coverage.hpp"
#include "common/model/verdict/hits.hpp"

// Sums up what a local listener hears of one run, as the correlator does for a hosted one.
// Thread-safe.
namespace canary {

// A local run's tokens have this environment, and its controls `control_environment`.
constexpr std::uint64_t local_environment = 1;

class LocalArrivals {
 public:
  // The plan must outlive this object.
  LocalArrivals(const Plan& plan, std::string_view key_secret);

  // It came to the listener, or is a DNS query that left by an uplink.
  void add(const Record& record);
  // It left for another machine in some other way.
  void add_stray(const Record& record);
  void observe(const std::function<void(LocalObservations&)>& change);

  // Whether a control with that number has arrived.
  [[nodiscard]] bool has_control(std::uint16_t number) const;
  [[nodiscard]] std::vector<Hit> hits() const;
  [[nodiscard]] LocalObservations observations() const;

 private:
  [[nodiscard]] const Check* check_of(const TokenFields& token) const;

  const Plan& plan_;
  mutable std::mutex mutex_;
  TokenKey key_;
  std::map<std::pair<std::uint16_t, Depth>, Hit> hits_;
  std::set<std::uint16_t> controls_;
  LocalObservations seen_;
};

}  // namespace canary
