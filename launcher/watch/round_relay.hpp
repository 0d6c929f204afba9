#pragma once

#include <atomic>
#include <exception>
#include <list>
#include <mutex>
#include <stop_token>

#include "common/base/worker.hpp"
#include "common/model/coverage/watch_result.hpp"
#include "launcher/check/control_sender.hpp"
#include "launcher/check/loading.hpp"
#include "launcher/check/sandbox.hpp"
#include "launcher/check/target_replies.hpp"
#include "launcher/client/runs.hpp"
#include "launcher/watch/round_tracker.hpp"

// Keeps a watch's probe supplied with rounds, and submits their results. One thread of its own
// fetches the rounds and another submits, so that no method waits for the server. If a round is
// late, the probe gets a local one, with the watch's own tokens. Its methods are for the one thread
// that runs COMMAND.
namespace canary {

// How well the server has kept up. Times are by boot_clock().
struct RoundSupply {
  std::uint32_t count = 0;     // the number of its latest round
  Duration issued_at{};        // when that came
  Duration trouble_at{};       // the last time that a round was late
  bool is_late = false;        // one has been late since then
  bool is_recovering = false;  // it was the first after an outage, and so may not count
  std::string error;           // of the last request, if that failed
};

class RoundRelay {
 public:
  // Fetches the first round, and throws if it cannot. `watch` must outlive this object. The
  // destructor requests `stop`, which ends the calls that are under way.
  RoundRelay(const Client& client, const Plan& watch, ProbeKind probe,
             const ProbePrograms& installed, std::stop_source stop);
  ~RoundRelay() { stop_.request_stop(); }

  // What the probe is to read next; often empty. Call it often, since it sets the probe's pace.
  std::string take_input();
  void take_output(std::string_view line);
  // Throws if the server has refused a call.
  void throw_if_refused();
  // Calls `use` with the tracker, under the lock.
  auto with_tracker(const auto& use) {
    const std::lock_guard lock(mutex_);
    return use(tracker_);
  }
  [[nodiscard]] const std::string& first_id() const { return first_id_; }
  [[nodiscard]] RoundSupply supply();
  // The results that fail the watch by themselves.
  [[nodiscard]] const Report& leaks() const { return leaks_; }

  // No round begins after this, and no result is submitted unless it may show a leak.
  void stop_rounds() { stopped_rounds_ = true; }
  // Starts to submit what is left, and to end the watch as of `ended_at`.
  void end(Ending ending, Duration ended_at);
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  Worker::Delay fetch_step();
  Worker::Delay submit_step();
  void fetch();
  void submit(const RoundPart& part);
  std::vector<std::string> add_outside_view(std::string& lines, const std::string& run);
  // These need the lock.
  void accept_round(const api::RoundReply& reply, Duration asked_at);
  void queue_local_round_if_due(Duration now);
  void queue_round(std::uint32_t number, const Plan& plan, Duration asked_at);
  bool note_if_leak(const std::string& id, ProbeResult result);
  void note_if_refusal(const ApiError& error);

  std::stop_source stop_;
  Client fetching_client_;
  Client submitting_client_;
  const Plan& watch_;
  ProbePrograms programs_;
  std::optional<LoaderDialogue> loader_;  // these two only for the thread that runs COMMAND
  Report leaks_;
  std::list<ControlSender> controls_;  // for the latest rounds
  std::string first_id_;
  std::atomic<bool> stopped_rounds_ = false;
  std::atomic<bool> has_ended_ = false;
  std::atomic<bool> has_outside_view_ = false;
  std::mutex outside_mutex_;  // of its own, since the replies can take seconds
  TargetReplies outside_;
  std::mutex mutex_;  // guards all from here to the workers
  RoundTracker tracker_;
  RoundSupply supply_;
  std::vector<std::string> waived_;
  Duration fetch_at_{};
  Duration local_round_at_{};
  std::uint32_t local_rounds_made_ = 0;
  std::string input_;
  std::optional<std::pair<Ending, Duration>> end_;
  std::exception_ptr refusal_;
  Worker fetcher_;
  Worker submitter_;
};

}  // namespace canary
