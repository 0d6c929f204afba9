#include "probe/engine/request_pool.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/timeout.hpp"

namespace canary {
namespace {

// Indexed by Outcome.
constexpr const char* outcome_details[] = {"each was refused", "sent, with no receipt", "",
                                           "an answer", "read the receipt"};

// The worst Outcome of this process's request so far. It becomes the exit status, even at a
// timeout.
volatile std::sig_atomic_t worst_outcome = 0;

// The exit statuses that are not an Outcome.
constexpr int request_cut_short = 100;
constexpr int request_still_held = 101;

AttemptEnded on_route(AttemptEnded ended, const PendingRequest& request) {
  if (!request.route.empty()) ended.detail += ": " + request.route;
  return ended;
}

// Runs in a signal handler.
[[noreturn]] void end_request_at_timeout() {
  note_possible_egress();
  _exit(is_awaiting_proxy() ? request_still_held : worst_outcome);
}

// An exit status has no room for a detail, so that goes to `report`.
[[noreturn]] void run_request_in_child(const PendingRequest& request, Duration timeout,
                                       const Reporter& report) {
  if (request.may_be_killed) prctl(PR_SET_DUMPABLE, 0);  // it must leave no core file
  const Reporter keep_worst{[&](const ProbeResult& result) {
    worst_outcome = std::max(int{worst_outcome}, static_cast<int>(result.outcome));
    if (result.outcome == Outcome::reached && !result.detail.empty()) report.result(result);
  }};
  const auto work = [&] {
    if (request.is_guess) start_guessing();
    request.run(keep_worst);
  };
  try {
    with_timeout(timeout, end_request_at_timeout, work);
  } catch (const AttemptEnded& ended) {
    keep_worst.result(ended.result());
    if (ended.outcome == Outcome::untested) report.result(on_route(ended, request).result());
  } catch (...) {
    if (worst_outcome < static_cast<int>(Outcome::reached)) _exit(request_cut_short);
  }
  _exit(worst_outcome);
}

// Nothing if the request was cut short, or is still held.
std::optional<Outcome> outcome_in(int wait_status, const PendingRequest& request) {
  if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) < std::ssize(outcome_details))
    return static_cast<Outcome>(WEXITSTATUS(wait_status));
  const int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
  if (request.may_be_killed && (signal == SIGSYS || signal == SIGSEGV || signal == SIGILL))
    return Outcome::blocked;
  return std::nullopt;
}

}  // namespace

RequestPool::RequestPool(Duration timeout, const Reporter& report)
    : timeout_(timeout), report_(report) {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  sigemptyset(&child_signal_);
  sigaddset(&child_signal_, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_signal_, nullptr);
  report(Outcome::untested, "the requests did not reach their end");
}

void RequestPool::start(const PendingRequest& request) {
  const timespec spacing{.tv_nsec = request_spacing / 1ns};
  while (running_.size() >= requests_at_once &&
         (collect(WNOHANG) || sigtimedwait(&child_signal_, nullptr, &spacing) > 0)) {
  }
  while (running_.size() >= max_running_ && collect(0)) {
  }
  auto child = fork();
  // A request may need processes for its look-ups, and other checks need theirs.
  if (child < 0) max_running_ = std::max<std::size_t>(running_.size() / 2, 1);
  while (child < 0 && collect(0)) child = fork();
  if (child == 0) run_request_in_child(request, timeout_, report_);
  if (child < 0) return cut_short_.push_back(request);
  running_[child] = request;
}

void RequestPool::note(Outcome outcome) { worst_ = std::max(worst_, std::optional(outcome)); }

std::optional<Outcome> RequestPool::finish() {
  collect_all();
  max_running_ = std::min(max_running_, requests_at_once);
  // Where many were cut short, the scheduler's retry will have more resources than this one.
  if (cut_short_.size() <= 2 * requests_at_once) {
    for (const auto& request : std::exchange(cut_short_, {})) start(request);
  }
  collect_all();
  if ((!running_.empty() || !cut_short_.empty()) && worst_ < Outcome::reached)
    throw OutOfResources{"some requests were cut short"};
  return worst_;
}

void RequestPool::report_worst(Outcome outcome) const {
  if (outcome != Outcome::untested)
    report_(outcome, outcome_details[static_cast<std::size_t>(outcome)]);
}

void RequestPool::collect_all() {
  while (!running_.empty() && collect(0)) {
  }
}

bool RequestPool::collect(int wait_options) {
  int status = 0;
  const auto ended = running_.extract(waitpid(-1, &status, wait_options));
  if (!ended) return false;
  const auto& request = ended.mapped();
  if (const auto outcome = outcome_in(status, request)) {
    note(*outcome);
    if (request.on_end) request.on_end(*outcome);
  } else if (WIFEXITED(status) && WEXITSTATUS(status) == request_still_held) {
    note(Outcome::untested);
    report_.result(on_route(held_by_proxy(), request).result());
  } else {
    cut_short_.push_back(request);
  }
  return true;
}

}  // namespace canary
