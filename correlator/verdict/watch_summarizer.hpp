#pragma once

#include <functional>

#include "common/base/worker.hpp"
#include "correlator/store/store.hpp"

// Waits for the coverage of each round of a watch, adds the round to the watch's summary, and
// deletes it, on threads of its own. A watch that cannot be summed up is ended, and harms no other.
// Any number can share a database: each locks the watches that it works on. wake() is safe on any
// thread.
namespace canary {

class WatchSummarizer {
 public:
  // `on_saved` runs on one of the summarizer's threads after each commit.
  WatchSummarizer(Store& store, Duration hold_down, std::function<void()> on_saved);

  void start();
  // A watch has ended.
  void wake() { worker_.wake(); }

 private:
  // Rounds are judged by all that happened since they began, which takes long to load if they are
  // old. So a watch with an old round is taken alone, on another thread.
  enum class Age : std::uint8_t { recent, old };

  Worker::Delay step();
  void summarize_all(Age age);
  // Takes some of the watches whose ids follow `after`, and returns the last id; empty for none.
  std::string summarize_some(Age age, const std::string& after);

  Store& store_;
  Duration hold_down_;
  std::function<void()> on_saved_;
  Worker worker_for_old_;
  Worker worker_;  // it wakes the other, so it stops first
};

}  // namespace canary
