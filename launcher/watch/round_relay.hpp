#pragma once

#include <atomic>
#include <exception>
#include <list>
#include <mutex>

#include "common/base/worker.hpp"
#include "launcher/check/control_sender.hpp"
#include "launcher/check/loading.hpp"
#include "launcher/check/sandbox.hpp"
#include "launcher/check/target_replies.hpp"
#include "launcher/client/runs.hpp"
#include "launcher/watch/round_tracker.hpp"

// Fetches a watch's rounds for the probe, and submits their results. It does so on a thread of its
// own, so that a slow server delays neither the probe's output nor a signal. Its methods are for
// the one thread that runs COMMAND.
namespace canary {

class RoundRelay {
 public:
  // Fetches the first round, and throws if it cannot. `watch` must outlive this object.
  RoundRelay(Client client, const Plan& watch, ProbeKind probe, const ProbePrograms& installed);

  // What the probe is to read next; often empty. Throws if the server has refused a call.
  std::string take_input();
  void take_output(std::string_view line);
  // Calls `use` with the tracker, under the lock.
  auto with_tracker(const auto& use) {
    const std::lock_guard lock(mutex_);
    return use(tracker_);
  }
  [[nodiscard]] const std::string& first_id() const { return first_id_; }
  [[nodiscard]] std::uint32_t count() const { return count_; }

  // No round is fetched after this, and no result is submitted unless it may show a leak.
  void stop_fetching() { stopped_fetching_ = true; }
  // Submits what is left, and ends the watch as of `ended_at`.
  void end(Duration ended_at, bool probe_lost);

 private:
  Worker::Delay step();
  void fetch();
  void queue_round(std::uint32_t number, const Plan& plan, Duration asked_at);
  void submit(const RoundPart& part);

  Client client_;
  const Plan& watch_;
  ProbePrograms programs_;
  std::optional<LoaderDialogue> loader_;  // only for the thread that runs COMMAND
  TargetReplies outside_;
  std::list<ControlSender> controls_;  // for the latest rounds
  std::string first_id_;
  Plan latest_;
  Duration next_at_{};
  std::atomic<std::uint32_t> count_ = 0;
  std::atomic<bool> stopped_fetching_ = false;
  std::mutex mutex_;  // guards tracker_, input_ and fatal_error_
  RoundTracker tracker_;
  std::string input_;
  std::exception_ptr fatal_error_;
  Worker worker_;
};

}  // namespace canary
