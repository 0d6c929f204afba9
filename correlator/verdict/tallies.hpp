#pragma once

#include <functional>

#include "common/base/worker.hpp"
#include "correlator/store/store.hpp"

namespace canary {

// Waits for the coverage of each round of a watch, adds the round to the watch's tally, and deletes
// it. Any number can share a database: each locks the watches that it works on.
class Tallies {
 public:
  // `on_saved` runs on this one's thread after each commit.
  Tallies(Store& store, Duration hold_down, std::function<void()> on_saved);

  void start();
  // A watch has ended.
  void wake() { worker_.wake(); }

 private:
  Worker::Rest step();
  // Takes some of the watches whose ids follow `after`, and returns the last id; empty for none.
  std::string tally_some(const std::string& after);

  Store& store_;
  Duration hold_down_;
  std::function<void()> on_saved_;
  Worker worker_;
};

}  // namespace canary
