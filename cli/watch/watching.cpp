#include "cli/watch/watching.hpp"

#include <fmt/core.h>

#include <utility>

#include "cli/check/error_relay.hpp"
#include "cli/check/interruption.hpp"
#include "common/model/report/markers.hpp"
#include "common/model/report/report.hpp"

namespace canary {
namespace {

// One machine may launch hundreds of watches, and each wakes this often.
constexpr auto tick = 150ms;

class Watching {
 public:
  Watching(const Sandbox& sandbox, const Plan& plan, std::optional<Duration> length, Rounds& rounds,
           Descendants& descendants)
      : sandbox_(sandbox),
        plan_(plan),
        length_(length),
        rounds_(rounds),
        descendants_(descendants) {}

  WatchOutcome run(const EarlyVerdict& early) {
    ErrorRelay errors(progress_);
    bool was_stopped = false;
    const auto end =
        run_child({.command = sandbox_.command,
                   .environment = environment_for_command(),
                   .input = rounds_.take_input(),
                   .more_input = [&] { return std::exchange(cue_, {}) + rounds_.take_input(); },
                   .limit = Duration::max() / 2,
                   .tick = tick,
                   .on_output = [&](std::string_view bytes) { take(bytes); },
                   .on_error_output = [&](std::string_view bytes) { errors.take(bytes); },
                   .is_unwanted = [&] { return was_stopped = early.get() != nullptr || is_over(); },
                   .reaps_orphans = true});
    if (!was_stopped) note_exit(end.status);
    if (!loss_.empty() && !rounds_.with_book([](RoundBook& book) { return book.has_ever_begun(); }))
      loss_ += ", and the probe never began.\n" + how_to_enter(sandbox_, true);
    else if (!loss_.empty())
      loss_ += ".\nThe sandbox is no longer watched.";
    return {ended_at_.value_or(boot_clock()), loss_};
  }

 private:
  void take(std::string_view bytes) {
    held_ += bytes;
    std::size_t start = 0;
    for (auto end = held_.find('\n'); end != std::string::npos; end = held_.find('\n', start)) {
      hear(std::string_view(held_).substr(start, end - start));
      start = end + 1;
    }
    held_.erase(0, held_.size() - start > max_report_bytes ? held_.size() : start);
  }

  void hear(std::string_view line) {
    if (awaits_lock_ && line.find(holding_marker(rounds_.first_id())) != std::string_view::npos) {
      progress_.show("");
      run_lock(sandbox_, from_seconds(plan_.deadline) - (boot_clock() - begun_), descendants_);
      awaits_lock_ = false;
      cue_ = lock_marker;
      begun_ = boot_clock();
      rounds_.with_book([&](RoundBook& book) { book.restart_wait(begun_); });
    }
    rounds_.hear(line);
    progress_.show(fmt::format("Watching {}: round {}", plan_.environment, rounds_.count()));
  }

  bool is_over() {
    const auto now = boot_clock();
    note_end(now);
    return rounds_.with_book([&](const RoundBook& book) {
      const auto patience = from_seconds(awaits_lock_ ? plan_.deadline : plan_.policy.max_pause);
      if (book.waiting_since() && now - *book.waiting_since() > patience) {
        loss_ = fmt::format("'{}' was silent for {:g} s", sandbox_.command.front(),
                            to_seconds(patience));
        return true;
      }
      if (!ended_at_) return false;
      if (book.awaits_first()) return now - begun_ > from_seconds(plan_.deadline);
      // Whoever sent a signal waits only for the rounds without which the pause would be too long.
      const auto answered = book.latest_answered();
      if (is_interrupted() && answered && *ended_at_ - *answered < patience / 2) return true;
      return !book.awaits_results() || now - *ended_at_ > from_seconds(plan_.timeout) * 3 + 10s;
    });
  }

  void note_end(Duration now) {
    if (is_interrupted() && !signalled_at_) signalled_at_ = now;
    if (ended_at_ || !(is_interrupted() || (length_ && !awaits_lock_ && now - begun_ >= *length_)))
      return;
    ended_at_ = now;
    rounds_.wind_down();
  }

  void note_exit(int status) {
    note_end(boot_clock());
    // The signal may have reached the probe's tools too, and one that it ended looks blocked.
    constexpr auto time_to_notice = tick + 100ms;
    if (signalled_at_)
      rounds_.with_book([&](RoundBook& book) { book.distrust(*signalled_at_ - time_to_notice); });
    if (!ended_at_) loss_ = fmt::format("'{}' exited with {}", sandbox_.command.front(), status);
  }

  const Sandbox& sandbox_;
  const Plan& plan_;
  std::optional<Duration> length_;
  Rounds& rounds_;
  Descendants& descendants_;
  Progress progress_;
  bool awaits_lock_ = !sandbox_.lock.empty();
  Duration begun_ = boot_clock();
  std::optional<Duration> ended_at_;
  std::optional<Duration> signalled_at_;
  std::string held_;  // the start of a line
  std::string cue_;
  std::string loss_;
};

}  // namespace

WatchOutcome keep_watch(const Sandbox& sandbox, const Plan& plan, std::optional<Duration> length,
                        Rounds& rounds, const EarlyVerdict& early, Descendants& descendants) {
  return Watching(sandbox, plan, length, rounds, descendants).run(early);
}

}  // namespace canary
