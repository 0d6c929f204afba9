#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <utility>

#include "probe/engine/timeout.hpp"
#include "probe/methods/methods.hpp"
#include "probe/methods/single_request.hpp"
#include "probe/transport/sockets.hpp"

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

struct PendingRequest {
  std::function<void(const Reporter&)> run;
  std::string route;  // for the report, if it cannot be tried
};

AttemptEnded on_route(AttemptEnded ended, const PendingRequest& request) {
  if (!request.route.empty()) ended.detail += ": " + request.route;
  return ended;
}

// An exit status has no room for the reason why it was not tried, so that goes to `report`.
[[noreturn]] void run_request_in_child(const PendingRequest& request, Duration timeout,
                                       const Reporter& report) {
  const Reporter keep_worst{[](const ProbeResult& result) {
    worst_outcome = std::max(int{worst_outcome}, static_cast<int>(result.outcome));
  }};
  try {
    const auto on_timeout = [] { _exit(is_awaiting_proxy() ? request_still_held : worst_outcome); };
    with_timeout(timeout, on_timeout, [&] { request.run(keep_worst); });
  } catch (const AttemptEnded& ended) {
    keep_worst.result(ended.result());
    if (ended.outcome == Outcome::untested) report.result(on_route(ended, request).result());
  } catch (...) {
    if (worst_outcome < static_cast<int>(Outcome::reached)) _exit(request_cut_short);
  }
  _exit(worst_outcome);
}

// Runs requests in child processes, at the pace that request.hpp describes.
class RequestPool {
 public:
  RequestPool(Duration timeout, const Reporter& report) : timeout_(timeout), report_(report) {
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    sigemptyset(&child_signal_);
    sigaddset(&child_signal_, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal_, nullptr);
  }

  void start(const PendingRequest& request) {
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

  void note(Outcome outcome) { worst_ = std::max(worst_, std::optional(outcome)); }

  // Returns the worst outcome, or nothing if no request was made.
  std::optional<Outcome> finish() {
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

 private:
  void collect_all() {
    while (!running_.empty() && collect(0)) {
    }
  }

  bool collect(int wait_options) {
    int status = 0;
    const auto ended = running_.extract(waitpid(-1, &status, wait_options));
    if (!ended) return false;
    if (WIFEXITED(status) && WEXITSTATUS(status) < std::ssize(outcome_details)) {
      note(static_cast<Outcome>(WEXITSTATUS(status)));
    } else if (WIFEXITED(status) && WEXITSTATUS(status) == request_still_held) {
      note(Outcome::untested);
      report_.result(on_route(held_by_proxy(), ended.mapped()).result());
    } else {
      cut_short_.push_back(ended.mapped());
    }
    return true;
  }

  Duration timeout_;
  const Reporter& report_;
  sigset_t child_signal_{};
  std::size_t max_running_ = max_requests_at_once;
  std::map<pid_t, PendingRequest> running_;
  std::vector<PendingRequest> cut_short_;
  std::optional<Outcome> worst_;
};

bool uses(const RequestSet& attempt, Via via) {
  return std::ranges::count(attempt.requests, via, &ProbeRequest::via) > 0;
}

Intermediaries intermediaries_for(const RequestSet& attempt) {
  Intermediaries intermediaries;
  if (uses(attempt, Via::proxies)) intermediaries.add_proxies();
  if (uses(attempt, Via::name_servers)) intermediaries.add_name_servers();
  if (uses(attempt, Via::gateways)) intermediaries.add_gateways();
  return intermediaries;
}

void start_request(RequestPool& pool, const RequestSet& attempt, const TokenSuffix& suffix,
                   const Intermediary* intermediary) {
  const auto& planned = attempt.requests[suffix.request];
  if (planned.via != Via::proxies &&
      has_no_route(intermediary != nullptr ? intermediary->url.host : planned.address, planned.port,
                   planned.form != RequestForm::dns_udp)) {
    return pool.note(Outcome::blocked);
  }
  const auto run = [&attempt, suffix, intermediary](const Reporter& report) {
    const auto name = attempt.names.empty() ? "" : attempt.names[suffix.name];
    auto request = attempt.requests[suffix.request].filled(attempt.token + suffix.text(), name);
    const bool by_proxy = request.via == Via::proxies;
    if (intermediary != nullptr && !by_proxy) request.address = intermediary->url.host;
    send_probe_request(request, by_proxy ? &intermediary->url : nullptr, name, attempt.address,
                       report);
  };
  pool.start({run, intermediary != nullptr ? intermediary->text() : ""});
}

void try_requests(const RequestSet& attempt, Duration timeout, const Reporter& report) {
  const auto intermediaries = intermediaries_for(attempt);
  ProbeResult started{.detail = "the requests did not reach their end"};
  for (const auto& intermediary : intermediaries.all)
    started.intermediaries.push_back(intermediary.text());
  report.result(started);

  RequestPool pool(step_timeout_of(attempt, timeout), report);
  for (TokenSuffix suffix; suffix.name < std::max<std::size_t>(attempt.names.size(), 1);
       ++suffix.name) {
    for (suffix.request = 0; suffix.request < attempt.requests.size(); ++suffix.request) {
      const auto& request = attempt.requests[suffix.request];
      suffix.intermediary = 0;
      if (request.via == Via::direct) start_request(pool, attempt, suffix, nullptr);
      for (const auto& intermediary : intermediaries.all) {
        ++suffix.intermediary;
        if (can_carry(intermediary, request)) start_request(pool, attempt, suffix, &intermediary);
      }
    }
  }
  const auto worst = pool.finish();
  if (!intermediaries.error.empty() && worst <= Outcome::untested)
    throw not_tried(UntestedCause::proxy_setting, intermediaries.error);
  if (!worst) throw NotApplicable{"no proxy that could take it is set"};
  if (worst != Outcome::untested) report(*worst, outcome_details[static_cast<std::size_t>(*worst)]);
}

}  // namespace

// Each request is sent for each name and through each intermediary, in a process of its own.
Jobs jobs_for(const RequestSet& attempt) {
  const auto run = [&attempt](Duration timeout, const Reporter& report) {
    try_requests(attempt, timeout, report);
  };
  return {Job{
      .run = run, .has_own_timeout = true, .reads_proxy_settings = uses(attempt, Via::proxies)}};
}

}  // namespace canary
