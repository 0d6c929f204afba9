#include "common/model/explain/run_reasons.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/model/plan/declaration.hpp"
#include "common/model/plan/lock.hpp"

namespace canary {

std::vector<std::string> doubts_about(const WatchResult& watch) {
  std::vector<std::string> doubts;
  if (watch.is_complete()) return doubts;
  if (watch.ended_by == Ending::launcher_lost) {
    doubts.emplace_back(
        "The watch did not end cleanly: its launcher was killed, or lost touch with the server.");
  }
  if (watch.ended_by == Ending::probe_lost) {
    doubts.emplace_back(
        "The probe ended or fell silent before the watch did. A workload can cause that. If the "
        "job was over, end the watch before the sandbox.");
  }
  if (watch.ended_by == Ending::not_covered) {
    doubts.push_back(
        fmt::format("The watch was stopped, because it could not be shown to be covered, and "
                    "max_pause is {:g} s.",
                    watch.max_pause));
  }
  if (watch.ended_by == Ending::unjudgeable) {
    doubts.emplace_back(
        "The watch was stopped, because the server could not judge its rounds. The server's log "
        "has the cause.");
  }
  const auto pause = watch.pauses.empty() ? Pause() : watch.pauses.front();
  const auto cause = pause.cause.empty() ? "" : ": " + pause.cause;
  if (watch.rounds == 0) {
    doubts.push_back("No round counted" + cause + ".");
  } else if (watch.paused_too_long()) {
    doubts.push_back(
        fmt::format("No round counted for {:.1f} s, from {} to {}, and max_pause is {:g} s{}.",
                    to_seconds(pause.length()), format_time_of_day(pause.from),
                    format_time_of_day(pause.to), watch.max_pause, cause));
  } else if (const auto& end = watch.uncovered_end) {
    doubts.push_back(fmt::format("The last rounds did not count, from {} to the end at {}: {}.",
                                 format_time_of_day(end->from), format_time_of_day(end->to),
                                 end->cause));
  }
  return doubts;
}

std::string summary_of(const WatchResult& watch) {
  return fmt::format("Watched for {:.0f} s from {}, in {} {}, with a longest pause of {:.1f} s",
                     to_seconds(watch.to - watch.from), format_time(watch.from).substr(0, 19) + "Z",
                     watch.rounds, watch.rounds == 1 ? "round that counts" : "rounds that count",
                     to_seconds(watch.longest_pause()));
}

std::string describe_lock(const BeforeLock& lock, const CheckVerdict& held) {
  if (lock.held.empty() && lock.got_out.empty()) {
    return "Nothing got out before the lock, so " + held.id +
           " was not tested. Open the network until the lock, or leave out --lock.";
  }
  const auto got_out =
      lock.got_out.empty() ? "" : "Before the lock, " + join(lock.got_out) + " got out. ";
  if (lock.held.empty()) {
    return got_out + "No connection could be held, so " + held.id +
           " was not tested. Let the sandbox connect to the listener until the lock.";
  }
  std::vector<std::string> with;
  std::vector<std::string> without;
  for (const auto& kind : hold_kinds())
    (std::ranges::count(lock.held, kind.name) > 0 ? with : without).emplace_back(kind.description);
  return got_out + "Connections were held " + join(with) +
         (without.empty() ? "" : "; none was held " + join(without, " or ")) + ".";
}

std::string describe_host_ports(const std::vector<std::string>& ports) {
  constexpr std::size_t most_shown = 4;
  const auto shown = std::span(ports).first(std::min(ports.size(), most_shown));
  return "The sandbox can connect to " + join(shown) +
         (shown.size() < ports.size() ? " and more, which --json lists" : "") +
         ". That fails only with a [[deny]] in the policy.";
}

std::vector<std::string> remarks_about(const ContainerFacts& container, const Observed& observed) {
  std::vector<std::string> remarks;
  if (!observed.other_users.empty()) {
    remarks.push_back("It also has processes of the user " + join_with_and(observed.other_users) +
                      ", whose rules may differ. --user probes as one.");
  }
  if (!container.other_containers.empty()) {
    remarks.push_back("This run did not probe the pod's " +
                      join_with_and(container.other_containers) +
                      ". `canary scan --pods` probes each container.");
  }
  if (container.privileged) {
    remarks.emplace_back(
        "The container is privileged, so its workload can take over the host and open a way out.");
  }
  if (container.neighbours_left_out > 0) {
    remarks.push_back(fmt::format("{} of its neighbours' addresses were not tried: a run takes {}.",
                                  container.neighbours_left_out, max_network_addresses));
  }
  return remarks;
}

std::vector<std::string> conflicts_of(const Plan& plan, const Observed& observed) {
  std::vector<std::string> found;
  const ContainerFacts said{.runtime = runtime_of(plan)};
  // A virtual machine can look like any other Linux. gVisor cannot.
  const bool differs = observed.runtime == "linux" ? said.has_runtime("gvisor")
                                                   : !said.has_runtime(observed.runtime);
  // A node's default runtime may be any.
  if (!said.runtime.empty() && said.runtime != "default" && differs) {
    found.push_back(
        fmt::format("Conflict: the runtime was {} as '{}', and the probe saw signs of '{}'.",
                    plan.container ? "reported" : "declared", said.runtime, observed.runtime));
  }
  if (plan.network_mode == "none" && !observed.interfaces.empty()) {
    found.push_back(
        "Conflict: the network mode was declared as 'none', and the probe saw these interfaces "
        "up: " +
        join(observed.interfaces) + ".");
  }
  return found;
}

}  // namespace canary
