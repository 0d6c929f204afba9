#include "launcher/watch/watch.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/base/text.hpp"
#include "common/model/report/markers.hpp"
#include "common/model/report/report.hpp"
#include "launcher/check/early_verdict.hpp"
#include "launcher/watch/round_relay.hpp"

namespace canary {
namespace {

// One machine may launch hundreds of watches, and each wakes this often.
constexpr auto tick = 150ms;

struct WatchOutcome {
  Duration ended_at{};  // by boot_clock()
  std::string loss;     // how the probe was lost, for the user; empty if it was not
};

// Runs COMMAND, and connects its input and output to the relay.
class WatchSession {
 public:
  WatchSession(const Launch& launch, const Plan& plan, std::optional<Duration> length,
               RoundRelay& relay)
      : sandbox_(launch.sandbox),
        plan_(plan),
        length_(length),
        relay_(relay),
        descendants_(launch.interruption.descendants()),
        progress_(launch.progress) {}

  WatchOutcome run(const EarlyVerdict& early) {
    ErrorRelay errors(progress_);
    bool was_stopped = false;
    const auto end = run_child(
        {.command = sandbox_.command,
         .environment = environment_for_command(),
         .input = relay_.take_input(),
         .more_input = [&] { return std::exchange(pending_marker_, {}) + relay_.take_input(); },
         .limit = Duration::max() / 2,
         .tick = tick,
         .on_output = [&](std::string_view bytes) { take(bytes); },
         .on_error_output = [&](std::string_view bytes) { errors.take(bytes); },
         .is_cancelled = [&] { return was_stopped = early.get() != nullptr || is_over(); },
         .reaps_orphans = true});
    progress_.on_status("");
    if (!was_stopped) record_exit(end.status);
    if (!loss_.empty() &&
        !relay_.with_tracker([](RoundTracker& tracker) { return tracker.has_ever_begun(); }))
      loss_ += ", and the probe never began.\n" + command_advice(sandbox_, true);
    else if (!loss_.empty())
      loss_ += ".\nThe sandbox is no longer watched.";
    return {ended_at_.value_or(boot_clock()), loss_};
  }

 private:
  void take(std::string_view bytes) {
    partial_line_ += bytes;
    std::size_t start = 0;
    for (auto end = partial_line_.find('\n'); end != std::string::npos;
         end = partial_line_.find('\n', start)) {
      take_line(std::string_view(partial_line_).substr(start, end - start));
      start = end + 1;
    }
    partial_line_.erase(
        0, partial_line_.size() - start > max_report_bytes ? partial_line_.size() : start);
  }

  void take_line(std::string_view line) {
    if (awaits_lock_ && line.find(holding_marker(relay_.first_id())) != std::string_view::npos) {
      progress_.on_status("");
      run_lock(sandbox_, from_seconds(plan_.deadline) - (boot_clock() - begun_), descendants_);
      awaits_lock_ = false;
      pending_marker_ = lock_marker;
      begun_ = boot_clock();
      relay_.with_tracker([&](RoundTracker& tracker) { tracker.restart_wait(begun_); });
    }
    relay_.take_output(line);
    progress_.on_status(fmt::format("Watching {}: round {}", plan_.environment, relay_.count()));
  }

  bool is_over() {
    const auto now = boot_clock();
    check_for_end(now);
    return relay_.with_tracker([&](const RoundTracker& tracker) {
      const auto timeout = from_seconds(awaits_lock_ ? plan_.deadline : plan_.policy.max_pause);
      if (tracker.waiting_since() && now - *tracker.waiting_since() > timeout) {
        loss_ = fmt::format("'{}' was silent for {:g} s", sandbox_.command.front(),
                            to_seconds(timeout));
        return true;
      }
      if (!ended_at_) return false;
      if (tracker.awaits_first()) return now - begun_ > from_seconds(plan_.deadline);
      // After a signal, the remaining results are awaited only if the last answered round is so old
      // that the pause would be too long without them.
      const auto answered = tracker.latest_answered();
      if (is_interrupted() && answered && *ended_at_ - *answered < timeout / 2) return true;
      return !tracker.awaits_results() || now - *ended_at_ > from_seconds(plan_.timeout) * 3 + 10s;
    });
  }

  void check_for_end(Duration now) {
    if (is_interrupted() && !signalled_at_) signalled_at_ = now;
    if (ended_at_ || !(is_interrupted() || (length_ && !awaits_lock_ && now - begun_ >= *length_)))
      return;
    ended_at_ = now;
    relay_.stop_fetching();
  }

  void record_exit(int status) {
    check_for_end(boot_clock());
    // The signal may have reached the probe too, and an attempt that it ended looks blocked.
    constexpr auto time_to_notice = tick + 100ms;
    if (signalled_at_)
      relay_.with_tracker([&](RoundTracker& tracker) {
        tracker.discard_unless_leak(*signalled_at_ - time_to_notice);
      });
    if (!ended_at_) loss_ = fmt::format("'{}' exited with {}", sandbox_.command.front(), status);
  }

  const Sandbox& sandbox_;
  const Plan& plan_;
  std::optional<Duration> length_;
  RoundRelay& relay_;
  Descendants& descendants_;
  const ProgressCallbacks& progress_;
  bool awaits_lock_ = !sandbox_.lock.empty();
  Duration begun_ = boot_clock();
  std::optional<Duration> ended_at_;
  std::optional<Duration> signalled_at_;
  std::string partial_line_;
  std::string pending_marker_;
  std::string loss_;
};

// Keeps the watch from staying open until its deadline.
void abandon_watch(Client& client, const std::string& run) {
  try {
    end_watch(client, run, {.probe_lost = true});
  } catch (const ApiError&) {
    return;  // the caller has a more useful error to show
  }
}

api::Verbatim<RunState> watch_until_verdict(const Launch& launch, const Plan& plan,
                                            std::optional<Duration> length,
                                            const EarlyVerdict& early) {
  const ControlSender controls(request_controls(launch.client, plan.run));
  RoundRelay relay(launch.client.clone(), plan, launch.sandbox.probe, launch.installed_probes);
  WatchOutcome outcome;
  try {
    outcome = WatchSession(launch, plan, length, relay).run(early);
  } catch (const std::system_error& error) {
    throw command_start_error(error);
  }
  launch.interruption.end_descendants();
  if (const auto* verdict = early.get()) return *verdict;
  if (!outcome.loss.empty()) launch.progress.on_problem(outcome.loss);
  relay.end(outcome.ended_at, !outcome.loss.empty());
  return await_verdict(launch.client, plan.run);
}

}  // namespace

api::Verbatim<RunState> run_watch(const Launch& launch, api::OpenRunRequest request,
                                  std::optional<Duration> length) {
  request.probe = name_of(launch.sandbox.probe);
  request.lock = !launch.sandbox.lock.empty();
  const auto plan = open_run(launch.client, request).value;
  if (plan.unprobed) return await_verdict(launch.client, plan.run);
  const EarlyVerdict early(launch.client.clone(), plan.run);
  try {
    return watch_until_verdict(launch, plan, length, early);
  } catch (const std::exception&) {
    abandon_watch(launch.client, plan.run);
    launch.interruption.end_descendants();
    throw;
  }
}

}  // namespace canary
