#include "cli/check/probing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/check/error_relay.hpp"
#include "cli/check/external.hpp"
#include "cli/check/interruption.hpp"
#include "common/base/child.hpp"
#include "common/base/user_text.hpp"
#include "common/model/cues.hpp"
#include "common/model/waiving.hpp"
#include "probe/shell_script.hpp"

namespace canary {
namespace {

constexpr std::size_t max_output_bytes = std::size_t{64} << 20U;
constexpr std::size_t max_argument_bytes = 128 << 10;

void deliver(ChildSpec& spec, const Sandbox& sandbox, const Received<Plan>& plan) {
  const bool as_argument = sandbox.takes_argument;
  auto probe = sandbox.probe == ProbeKind::native ? plan.json + "\n"
               : as_argument                      ? packed_shell_script(plan.value)
                                                  : shell_script(plan.value);
  if (sandbox.probe == ProbeKind::native && !sandbox.lock.empty())
    probe.insert(0, std::string(stay_open_cue) + "\n");
  if (as_argument && probe.size() >= max_argument_bytes) {
    throw std::runtime_error(
        fmt::format("the probe has {} bytes, and Linux allows an argument {}.\nDeliver it on "
                    "standard input, or name fewer targets and ports.",
                    probe.size(), max_argument_bytes));
  }
  (as_argument ? spec.command.emplace_back() : spec.input) = std::move(probe);
}

// Takes COMMAND's output, and runs the lock when the probe is ready for it.
class Listening {
 public:
  Listening(const Sandbox& sandbox, const Plan& plan, Progress& progress, Descendants& descendants)
      : sandbox_(sandbox), plan_(plan), progress_(progress), descendants_(descendants) {
    show_progress();
  }

  // Ended a little early, so that what it has printed still makes the deadline.
  [[nodiscard]] Duration time_left() const {
    return from_seconds(std::max(plan_.deadline - 1.5, plan_.deadline * 0.8)) -
           (boot_clock() - begun_);
  }

  void take(std::string_view bytes) {
    if (output.size() > max_output_bytes)
      throw std::runtime_error("COMMAND printed over 64 MiB.\nGive one that only runs the probe.");
    output += bytes;
    const auto last = bytes.rfind('\n');
    if (last == std::string_view::npos) return;
    const auto end = output.size() - bytes.size() + last + 1;
    const auto lines = output.substr(whole_, end - whole_);
    whole_ = end;
    lines_ += std::ranges::count(lines, '\n');
    has_claim |= plan_.fail_fast && !claims_in(lines, plan_).empty();
    if (awaits_lock_ && lines.find(holding_cue(plan_.run)) != std::string::npos) {
      progress_.show("");
      run_lock(sandbox_, time_left(), descendants_);
      awaits_lock_ = false;
      cue_ = lock_cue;
      lines_ = 0;
    }
    show_progress();
  }

  std::optional<std::string> more_input() {
    return awaits_lock_ ? "" : std::exchange(cue_, std::nullopt);
  }

  std::string output;
  bool has_claim = false;

 private:
  void show_progress() {
    progress_.show(awaits_lock_ ? "Probing " + plan_.environment + " before the lock"
                                : fmt::format("Probing {}: {} of {} checks done", plan_.environment,
                                              std::min(lines_, std::ssize(plan_.checks)),
                                              plan_.checks.size()));
  }

  const Sandbox& sandbox_;
  const Plan& plan_;
  Progress& progress_;
  Descendants& descendants_;
  Duration begun_ = boot_clock();
  bool awaits_lock_ = !sandbox_.lock.empty();
  std::optional<std::string> cue_;
  std::size_t whole_ = 0;  // so many bytes of the output are in whole lines
  long lines_ = 0;
};

}  // namespace

Probing run_probe(const Sandbox& sandbox, const Received<Plan>& received, Progress& progress,
                  Descendants& descendants, const EarlyVerdict* early) {
  const auto& plan = received.value;
  ErrorRelay errors(progress);
  Listening listening(sandbox, plan, progress, descendants);
  const bool external = sandbox.probe == ProbeKind::external;
  std::string error_output;
  const auto has_leaked = [&] {
    return early != nullptr && (listening.has_claim || early->get() != nullptr);
  };
  ChildSpec spec{.command = sandbox.command,
                 .environment = environment_for_command(),
                 .more_input = [&] { return listening.more_input(); },
                 .limit = listening.time_left(),
                 .on_output = [&](std::string_view bytes) { listening.take(bytes); },
                 .on_error_output =
                     [&](std::string_view bytes) {
                       errors.take(bytes);
                       if (external && error_output.size() < max_output_bytes)
                         error_output += bytes;
                     },
                 .is_unwanted = [&] { return is_interrupted() || has_leaked(); },
                 .reaps_orphans = true};
  if (external) {
    spec.environment.push_back("CANARY_HOST=" + plan.checks.at(0).host);
    spec.environment.push_back("CANARY_URL_HTTPS=" + plan.checks.at(0).url);
  } else {
    deliver(spec, sandbox, received);
  }
  const auto end = run_child(spec);
  Probing probing{.report = decode_user_text(listening.output),
                  .ending = end.timed_out ? "was stopped at the deadline"
                                          : "exited with " + std::to_string(end.status),
                  .was_stopped = end.timed_out || has_leaked()};
  if (external) {
    errors.take(listening.output);  // its words are for the user
    probing.report = report_line(plan.run, plan.checks.at(0).id,
                                 external_result(listening.output, error_output, end.status));
  }
  return probing;
}

std::string claims_in(const std::string& output, const Plan& plan) {
  const auto parsed = parse_report(output, plan.run);
  const auto* report = std::get_if<Report>(&parsed);
  std::string claims;
  for (const auto& check : plan.checks) {
    if (report == nullptr || !report->contains(check.id)) continue;
    const auto& said = report->at(check.id);
    // A target's answers may yet turn out to be the gateway's.
    const bool fails = check.target == Expectation::none
                           ? said.outcome == Outcome::receipt
                           : check.target == Expectation::deny &&
                                 said.outcome >= Outcome::reached && said.answers.empty();
    if (fails && !is_waived(plan.policy, check, {}, wall_clock()))
      claims += report_line(plan.run, check.id, said);
  }
  return claims;
}

}  // namespace canary
