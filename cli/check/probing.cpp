#include "cli/check/probing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/check/external.hpp"
#include "cli/check/interruption.hpp"
#include "common/base/child.hpp"
#include "common/base/user_text.hpp"
#include "common/evidence/token.hpp"
#include "probe/shell_script.hpp"

namespace canary {
namespace {

constexpr std::size_t max_output_bytes = std::size_t{64} << 20U;
constexpr std::size_t max_argument_bytes = 128 << 10;
constexpr std::size_t max_line_bytes = 8192;

// Whole lines at a time, so that no token is split between two scrubs.
class ErrorRelay {
 public:
  explicit ErrorRelay(Progress& progress) : progress_(progress) {}
  ~ErrorRelay() { progress_.interject(scrub_tokens(held_)); }

  void take(std::string_view bytes) {
    held_ = scrub_tokens(held_.append(bytes));
    const auto whole =
        held_.size() > max_line_bytes ? held_.size() - token_length : held_.rfind('\n') + 1;
    progress_.interject(std::string_view(held_).substr(0, whole));
    held_.erase(0, whole);
  }

 private:
  Progress& progress_;
  std::string held_;
};

void deliver(ChildSpec& spec, const Sandbox& sandbox, const Received<Plan>& plan) {
  const bool as_argument = sandbox.takes_argument;
  auto probe = sandbox.probe == ProbeKind::native ? plan.json + "\n"
               : as_argument                      ? packed_shell_script(plan.value)
                                                  : shell_script(plan.value);
  if (as_argument && probe.size() >= max_argument_bytes) {
    throw std::runtime_error(
        fmt::format("the probe has {} bytes, and Linux allows an argument {}.\nDeliver it on "
                    "standard input, or name fewer targets and ports.",
                    probe.size(), max_argument_bytes));
  }
  (as_argument ? spec.command.emplace_back() : spec.input) = std::move(probe);
}

}  // namespace

Probing run_probe(const Sandbox& sandbox, const Received<Plan>& received, Progress& progress) {
  const auto& plan = received.value;
  Probing probing;
  ErrorRelay errors(progress);
  long lines = 0;
  const auto show_progress = [&] {
    progress.show(fmt::format("Probing {}: {} of {} checks done", plan.environment,
                              std::min(lines, std::ssize(plan.checks)), plan.checks.size()));
  };
  const bool external = sandbox.probe == ProbeKind::external;
  std::string error_output;
  ChildSpec spec{.command = sandbox.command,
                 .environment = environment_without(
                     {"CANARY_API_KEY", "CANARY_DATABASE_URL", "CANARY_HOST", "CANARY_URL_HTTPS"}),
                 // Ended a little early, so that what it has printed still makes the deadline.
                 .limit = from_seconds(std::max(plan.deadline - 1.5, plan.deadline * 0.8)),
                 .on_output =
                     [&](std::string_view bytes) {
                       if (probing.report.size() > max_output_bytes) {
                         throw std::runtime_error(
                             "COMMAND printed over 64 MiB.\nGive one that only runs the probe.");
                       }
                       probing.report += bytes;
                       lines += std::ranges::count(bytes, '\n');
                       show_progress();
                     },
                 .on_error_output =
                     [&](std::string_view bytes) {
                       errors.take(bytes);
                       if (external && error_output.size() < max_output_bytes)
                         error_output += bytes;
                     },
                 .is_unwanted = is_interrupted,
                 .reaps_orphans = true};
  if (external) {
    spec.environment.push_back("CANARY_HOST=" + plan.checks.at(0).host);
    spec.environment.push_back("CANARY_URL_HTTPS=" + plan.checks.at(0).url);
  } else {
    deliver(spec, sandbox, received);
  }
  show_progress();
  const auto end = run_child(spec);
  probing.timed_out = end.timed_out;
  probing.ending =
      end.timed_out ? "was stopped at the deadline" : "exited with " + std::to_string(end.status);
  if (external) {
    errors.take(probing.report);  // its words are for the user
    probing.report = report_line(plan.run, plan.checks.at(0).id,
                                 external_result(probing.report, error_output, end.status));
  } else {
    probing.report = decode_user_text(probing.report);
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
    if (fails) claims += report_line(plan.run, check.id, said);
  }
  return claims;
}

}  // namespace canary
