#pragma once

#include <exception>
#include <mutex>

#include "cli/check/launcher_controls.hpp"
#include "cli/check/loading.hpp"
#include "cli/check/outside_view.hpp"
#include "cli/check/sandbox.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/watch/round_book.hpp"
#include "common/base/worker.hpp"

namespace canary {

// Fetches a watch's rounds for the probe, and submits their results. It does so on a thread of its
// own, so that a slow server holds up neither the probe's output nor a signal.
class Rounds {
 public:
  // Fetches the first, and throws if it cannot.
  Rounds(Client client, const Plan& watch, ProbeKind probe);

  // What the probe is to read next; often empty. Throws if the server has refused a call.
  std::string take_input();
  void hear(std::string_view line);
  // Calls `use` with the book, which nothing else touches meanwhile.
  auto with_book(const auto& use) {
    const std::lock_guard lock(mutex_);
    return use(book_);
  }
  [[nodiscard]] const std::string& first_id() const { return first_id_; }
  [[nodiscard]] std::uint32_t count() const { return count_; }

  // No round is fetched after this, and no result is submitted unless it may tell of a leak.
  void wind_down() { winding_down_ = true; }
  // Submits what is left, and ends the watch as of `ended_at`.
  void end(Duration ended_at, bool probe_lost);

 private:
  Worker::Rest step();
  void fetch();
  void give(std::uint32_t number, const Plan& plan, const std::string& json, Duration asked_at);
  void submit(const RoundPart& part);

  Client client_;
  const Plan& watch_;
  ProbePrograms programs_;
  std::optional<LoaderDialogue> loader_;  // only for the thread that feeds and hears the probe
  OutsideView outside_;
  std::list<LauncherControls> controls_;  // those of the latest rounds
  std::string first_id_;
  Plan latest_;
  Duration next_at_{};
  std::atomic<std::uint32_t> count_ = 0;
  std::atomic<bool> winding_down_ = false;
  std::mutex mutex_;  // for these three
  RoundBook book_;
  std::string input_;
  std::exception_ptr refusal_;
  Worker worker_;
};

}  // namespace canary
