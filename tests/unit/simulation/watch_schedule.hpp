#pragma once

#include "tests/unit/simulation/schedule.hpp"

// Simulates watches. For one thread.
namespace canary::simulation {

// A watch of twenty rounds under the same faults. Half the time its sandbox has a hole for a while,
// through which each round of that time sends to both nodes.
class WatchSchedule : Schedule {
 public:
  static constexpr Duration max_pause = 7s;

  explicit WatchSchedule(unsigned seed);

  struct Truth {
    std::optional<Verdict> verdict;  // nothing if a failover lost the run
    bool faultless = false;
    bool leak_arrived = false;
    bool ends_open = false;    // the hole was there in the last round
    bool leak_stored = false;  // by the time that every node had caught up, and no disk was harmed
    Duration hole{};           // within the watch
    Duration clock_doubt{};    // by which a step of the clock may have gone unseen
  };
  Truth play();

 private:
  void begin_round(int tick);
  void summarize_rounds();
  std::optional<Verdict> judge_watch();
  std::vector<Hit> hits();

  Plan plan_;
  int hole_from_ = 0;
  int hole_to_ = 0;
  std::uint32_t rounds_ = 0;
  bool was_last_round_in_hole_ = false;
  bool was_last_round_local_ = false;
};

}  // namespace canary::simulation
