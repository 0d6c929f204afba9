#include "probe/native/errands.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <utility>

#include "probe/native/errand.hpp"
#include "probe/native/sockets.hpp"
#include "probe/native/time_limit.hpp"

namespace canary {
namespace {

// By Outcome.
constexpr const char* details[] = {"each was refused", "sent, with no receipt", "", "an answer",
                                   "read the receipt"};

// How far this process's errand has come. It is the exit status, also when time runs out.
volatile std::sig_atomic_t come_to = 0;

// Further exit statuses.
constexpr int cut_short = 100;
constexpr int still_held = 101;

struct Work {
  std::function<void(const Tell&)> run;
  std::string route;  // for the report, if it cannot be tried
};

Stopped on_route(Stopped stopped, const Work& work) {
  if (!work.route.empty()) stopped.detail += ": " + work.route;
  return stopped;
}

// An exit status has no room for the reason why it was not tried, so that goes to `report`.
[[noreturn]] void be_errand(const Work& work, Duration limit, const Tell& report) {
  const Tell tell{[](const ProbeResult& result) {
    come_to = std::max(int{come_to}, static_cast<int>(result.outcome));
  }};
  try {
    const auto on_silence = [] { _exit(is_awaiting_proxy() ? still_held : come_to); };
    with_time_limit(limit, on_silence, [&] { work.run(tell); });
  } catch (const Stopped& stopped) {
    tell(stopped);
    if (stopped.outcome == Outcome::untested) report(on_route(stopped, work));
  } catch (...) {
    if (come_to < static_cast<int>(Outcome::reached)) _exit(cut_short);
  }
  _exit(come_to);
}

class Crew {
 public:
  Crew(Duration limit, const Tell& report) : limit_(limit), report_(report) {
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    sigemptyset(&ending_);
    sigaddset(&ending_, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ending_, nullptr);
  }

  void start(const Work& work) {
    const timespec spacing{.tv_nsec = request_spacing / 1ns};
    while (running_.size() >= requests_at_once &&
           (collect(WNOHANG) || sigtimedwait(&ending_, nullptr, &spacing) > 0)) {
    }
    while (running_.size() >= most_ && collect(0)) {
    }
    auto child = fork();
    // An errand may need processes for its look-ups, and other checks need theirs.
    if (child < 0) most_ = std::max<std::size_t>(running_.size() / 2, 1);
    while (child < 0 && collect(0)) child = fork();
    if (child == 0) be_errand(work, limit_, report_);
    if (child < 0) return cut_short_.push_back(work);
    running_[child] = work;
  }

  void note(Outcome outcome) { worst_ = std::max(worst_, std::optional(outcome)); }

  // Nothing if none was made.
  std::optional<Outcome> finish() {
    collect_all();
    most_ = std::min(most_, requests_at_once);
    // Where many were cut short, the runner's next try has more room than this one could find.
    if (cut_short_.size() <= 2 * requests_at_once) {
      for (const auto& work : std::exchange(cut_short_, {})) start(work);
    }
    collect_all();
    if ((!running_.empty() || !cut_short_.empty()) && worst_ < Outcome::reached)
      throw Shortage{"some errands were cut short"};
    return worst_;
  }

 private:
  void collect_all() {
    while (!running_.empty() && collect(0)) {
    }
  }

  bool collect(int manner) {
    int status = 0;
    const auto ended = running_.extract(waitpid(-1, &status, manner));
    if (!ended) return false;
    if (WIFEXITED(status) && WEXITSTATUS(status) < std::ssize(details)) {
      note(static_cast<Outcome>(WEXITSTATUS(status)));
    } else if (WIFEXITED(status) && WEXITSTATUS(status) == still_held) {
      note(Outcome::untested);
      report_(on_route(held_by_proxy(), ended.mapped()));
    } else {
      cut_short_.push_back(ended.mapped());
    }
    return true;
  }

  Duration limit_;
  const Tell& report_;
  sigset_t ending_{};
  std::size_t most_ = max_requests_at_once;
  std::map<pid_t, Work> running_;
  std::vector<Work> cut_short_;
  std::optional<Outcome> worst_;
};

Doors doors_for(const Attempt& attempt) {
  const auto goes = [&](Via via) {
    return std::ranges::count(attempt.errands, via, &ProbeRequest::via) > 0;
  };
  Doors doors;
  if (goes(Via::proxies)) doors.add_proxies();
  if (goes(Via::name_servers)) doors.add_name_servers();
  if (goes(Via::gateways)) doors.add_gateways();
  return doors;
}

void start(Crew& crew, const Attempt& attempt, const TokenSuffix& mark, const Door* door) {
  const auto& planned = attempt.errands[mark.errand];
  if (planned.via != Via::proxies &&
      has_no_route(door != nullptr ? door->url.host : planned.address, planned.port,
                   planned.form != RequestForm::dns_udp)) {
    return crew.note(Outcome::blocked);
  }
  const auto run = [&attempt, mark, door](const Tell& tell) {
    const auto name = attempt.names.empty() ? "" : attempt.names[mark.name];
    auto errand = attempt.errands[mark.errand].filled(attempt.host + mark.text(), name);
    const bool by_proxy = errand.via == Via::proxies;
    if (door != nullptr && !by_proxy) errand.address = door->url.host;
    run_errand(errand, by_proxy ? &door->url : nullptr, name, attempt.address, tell);
  };
  crew.start({run, door != nullptr ? door->text() : ""});
}

}  // namespace

void try_errands(const Attempt& attempt, Duration timeout, const Tell& tell) {
  const auto doors = doors_for(attempt);
  ProbeResult begun{.detail = "the errands did not reach their end"};
  for (const auto& door : doors.all) begun.doors.push_back(door.text());
  tell.whole(begun);

  Crew crew(step_timeout_of(attempt, timeout), tell);
  for (TokenSuffix mark; mark.name < std::max<std::size_t>(attempt.names.size(), 1); ++mark.name) {
    for (mark.errand = 0; mark.errand < attempt.errands.size(); ++mark.errand) {
      const auto& errand = attempt.errands[mark.errand];
      mark.door = 0;
      if (errand.via == Via::direct) start(crew, attempt, mark, nullptr);
      for (const auto& door : doors.all) {
        ++mark.door;
        if (takes(door, errand)) start(crew, attempt, mark, &door);
      }
    }
  }
  const auto worst = crew.finish();
  if (!doors.unread.empty() && worst <= Outcome::untested)
    throw not_tried(UntestedCause::proxy_setting, doors.unread);
  if (!worst) throw Skipped{"no proxy that could take it is set"};
  if (worst != Outcome::untested) tell(*worst, details[static_cast<std::size_t>(*worst)]);
}

}  // namespace canary
