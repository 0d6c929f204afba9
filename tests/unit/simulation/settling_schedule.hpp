#pragma once

#include "tests/unit/simulation/schedule.hpp"

// Simulates runs that may skip settling. For one thread.
namespace canary::simulation {

// A run whose leak, if it has one, is still on its way when the probe reports.
class SettlingSchedule : public Schedule {
 public:
  enum class Sandbox : std::uint8_t {
    no_network,    // its kernel refuses all, and the probe says so
    sealed,        // further out, so the probe makes no such claim
    slow_gateway,  // which leaks
    contradicted,  // it leaks, and another result contradicts the probe's claim
    unseen_helper  // it leaks, and nothing in the report shows it
  };

  explicit SettlingSchedule(unsigned seed) : SettlingSchedule(seed, draw(seed)) {}

  struct Truth {
    Sandbox sandbox = Sandbox::no_network;
    bool settle_was_asked = false;
    bool faultless = false;
    bool leak_arrived = false;
    std::optional<Verdict> first;  // nothing if the run was lost
    Grade last = Grade::unresolved;
  };
  Truth play();

 private:
  static constexpr int report_tick = opening_tick + 1;
  static constexpr int settle_ticks = 12;

  struct Draw {
    Truth truth;
    Report report;
    bool skips = false;
  };
  static Draw draw(unsigned seed);
  SettlingSchedule(unsigned seed, const Draw& drawn);

  Truth truth_;
};

}  // namespace canary::simulation
