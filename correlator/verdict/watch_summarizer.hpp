#pragma once

#include <functional>

#include "common/base/worker.hpp"
#include "correlator/store/store.hpp"

// Waits for the coverage of each round of a watch, adds the round to the watch's summary, and
// deletes it, on a thread of its own. Any number can share a database: each locks the watches that
// it works on. wake() is safe on any thread.
namespace canary {

class WatchSummarizer {
 public:
  // `on_saved` runs on the summarizer's thread after each commit.
  WatchSummarizer(Store& store, Duration hold_down, std::function<void()> on_saved);

  void start();
  // A watch has ended.
  void wake() { worker_.wake(); }

 private:
  Worker::Delay step();
  // Takes some of the watches whose ids follow `after`, and returns the last id; empty for none.
  std::string summarize_some(const std::string& after);

  Store& store_;
  Duration hold_down_;
  std::function<void()> on_saved_;
  Worker worker_;
};

}  // namespace canary
