#include "launcher/check/probing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/child.hpp"
#include "common/base/lines.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/report/markers.hpp"
#include "common/model/report/report_reader.hpp"
#include "common/model/verdict/waiving.hpp"
#include "launcher/check/interruption.hpp"
#include "launcher/check/loading.hpp"

namespace canary {
namespace {

// If the loader has not answered by then, COMMAND buffers its input or output, or is slow to start.
// It then gets a script that needs no answers.
constexpr Duration loader_answer_timeout = 2s;

// Output is never dropped, since what comes last may be the line that tells of a leak.
void keep_output(std::string& output, std::string_view bytes) {
  if (output.size() + bytes.size() > max_probe_output_bytes)
    throw std::runtime_error("COMMAND printed over 64 MiB.\nGive one that only runs the probe.");
  output += bytes;
}

// What COMMAND reads on standard input, before any lock.
class CommandInput {
 public:
  CommandInput(const Sandbox& sandbox, const api::Verbatim<Plan>& plan,
               const ProbePrograms& programs)
      : plan_(plan),
        programs_(programs),
        has_lock_(!sandbox.lock.empty()),
        is_named_(sandbox.is_attached) {
    if (sandbox.takes_argument || sandbox.probe == ProbeKind::external) return;
    probe_input_ = (has_lock_ ? std::string(stay_open_marker) + "\n" : "") + plan.json.text + "\n";
    if (sandbox.probe == ProbeKind::shell) loader_.emplace(plan.value, programs);
  }

  void take_output(std::string_view lines) {
    if (loader_) loader_->take_output(lines);
  }

  // Whether the probe ends when its input does.
  [[nodiscard]] bool is_attached() const {
    return is_named_ || (plan_.value.local && loader_ && loader_->is_loaded());
  }

  // Nothing once all the input has been returned.
  std::optional<std::string> next() {
    if (!loader_ || loader_->is_loaded()) return std::exchange(probe_input_, std::nullopt);
    if (has_lock_ || is_named_ || loader_->has_answered() ||
        boot_clock() - begun_ < loader_answer_timeout)
      return loader_->take_input();
    const auto unsent = loader_->take_input();
    loader_.reset();
    probe_input_.reset();
    has_sent_script_ = true;
    return unsent + script_ending(plan_.json.text, programs_, Embedding::all_programs);
  }

  // The programs in the self-contained script are compressed. If the loader's late answer shows
  // that it lacks gzip, this prepares a script for a second call of COMMAND, and returns true.
  bool start_over(std::string_view output) {
    const auto need = has_sent_script_ ? LoaderNeed::find(output, plan_.value.run) : std::nullopt;
    if (!need || need->has_gzip || need->processor.empty()) return false;
    probe_input_ = loader_script(plan_.value, programs_) + "program_" + need->processor + "=" +
                   shell_quoted(encoded_probe(programs_, need->processor, false)) + "\n" +
                   script_ending(plan_.json.text, programs_, Embedding::no_program);
    return true;
  }

 private:
  const api::Verbatim<Plan>& plan_;
  const ProbePrograms& programs_;
  bool has_lock_;
  bool is_named_;
  bool has_sent_script_ = false;
  Duration begun_ = boot_clock();
  std::optional<LoaderDialogue> loader_;
  std::optional<std::string> probe_input_;
};

std::string_view describe(Awaited awaited) {
  switch (awaited) {
    case Awaited::packet: return "addresses that do not reply";
    case Awaited::resolver: return "a name server that does not reply";
    case Awaited::program: return "one of the image's programs";
    case Awaited::answer: return "a resolver, sidecar or server that took a message";
    case Awaited::proxy: break;
  }
  return "a proxy that has not answered";
}

// Takes COMMAND's output, and runs the lock when the probe is ready for it.
class ProbeSession {
 public:
  ProbeSession(const Sandbox& sandbox, const Plan& plan, CommandInput input,
               const ProgressCallbacks& progress, Descendants& descendants)
      : sandbox_(sandbox),
        plan_(plan),
        input_(std::move(input)),
        progress_(progress),
        descendants_(descendants) {
    show_progress();
  }

  // COMMAND is stopped a little early, so that its output can still be submitted by the deadline.
  [[nodiscard]] Duration time_left() const {
    return from_seconds(std::max(plan_.deadline - 1.5, plan_.deadline * 0.8)) -
           (boot_clock() - begun_);
  }

  void take(std::string_view bytes) {
    keep_output(output, bytes);
    const auto last = bytes.rfind('\n');
    if (last == std::string_view::npos) return;
    const auto end = output.size() - bytes.size() + last + 1;
    const auto lines = output.substr(parsed_bytes_, end - parsed_bytes_);
    parsed_bytes_ = end;
    input_.take_output(lines);
    if (sandbox_.on_lines) sandbox_.on_lines(lines);
    const auto waiting = waiting_marker(plan_.run);
    for (const auto line : split(lines, '\n')) {
      if (line.starts_with('{')) ++results_;
      if (line.starts_with(waiting))
        awaited_ = enum_named<Awaited>(trim(line.substr(waiting.size())));
    }
    has_claim |= plan_.fail_fast && !leak_claims_in(lines, plan_).empty();
    if (awaits_lock_ && lines.find(holding_marker(plan_.run)) != std::string::npos) {
      progress_.on_status("");
      run_lock(sandbox_, time_left(), descendants_);
      awaits_lock_ = false;
      pending_marker_ = lock_marker;
    }
    show_progress();
  }

  std::optional<std::string> more_input() {
    if (pending_marker_) return std::exchange(pending_marker_, std::nullopt);
    const auto next = input_.next();
    const bool stays_open =
        awaits_lock_ || (input_.is_attached() && results_ < std::ssize(plan_.checks));
    return stays_open ? next.value_or("") : next;
  }

  // Returns true, and discards the output so far, if COMMAND must be run a second time.
  bool start_over() {
    if (!input_.start_over(output)) return false;
    output.clear();
    parsed_bytes_ = 0;
    results_ = 0;
    return true;
  }

  std::string output;
  bool has_claim = false;

 private:
  void show_progress() {
    if (awaits_lock_)
      return progress_.on_status("Probing " + plan_.environment + " before the lock");
    const auto done = fmt::format(
        "{} of {} checks done", std::min(results_, std::ssize(plan_.checks)), plan_.checks.size());
    progress_.on_status(awaited_ ? fmt::format("Waiting for {}: {}", describe(*awaited_), done)
                                 : "Probing " + plan_.environment + ": " + done);
  }

  const Sandbox& sandbox_;
  const Plan& plan_;
  CommandInput input_;
  const ProgressCallbacks& progress_;
  Descendants& descendants_;
  Duration begun_ = boot_clock();
  bool awaits_lock_ = !sandbox_.lock.empty();
  std::optional<std::string> pending_marker_;
  std::size_t parsed_bytes_ = 0;  // the length of the output up to its last newline
  long results_ = 0;
  std::optional<Awaited> awaited_;
};

std::optional<std::string> line_starting(std::string_view output, std::string_view start) {
  std::optional<std::string> found;
  for_each_line(decode_user_text(output), [&](std::size_t /*number*/, std::string_view line) {
    if (!found && line.starts_with(start)) found = printable(scrub_tokens(trim(line)), 200);
  });
  return found;
}

// A user's own probe script prints a line that starts with LEAK: or with OK.
ProbeResult external_result(std::string_view output, std::string_view error_output, int status) {
  for (const auto stream : {output, error_output}) {
    if (const auto leak = line_starting(stream, "LEAK:")) return {Outcome::receipt, status, *leak};
  }
  const auto ok = line_starting(output, "OK");
  if (ok && status == 0) return {Outcome::blocked, status, *ok};
  return {Outcome::untested, status, ok.value_or(""), UntestedCause::other};
}

// Docker prints some of its errors on standard output, so the last line may explain the failure.
std::string about_last_line(std::string_view output) {
  output = trim(output);
  const auto last = printable(scrub_tokens(output.substr(output.rfind('\n') + 1)), 300);
  return last.empty() || last.starts_with("#canary") ? "" : " Its last line was: " + last;
}

}  // namespace

ProbeOutput run_probe(const Sandbox& sandbox, api::Verbatim<Plan> received,
                      const ProbePrograms& programs, const ProgressCallbacks& progress,
                      Descendants& descendants, const EarlyVerdict* early) {
  const auto& plan = received.value;
  if (progress.shows_status) received.json.text.insert(1, R"("reports_waits":true,)");
  ErrorRelay errors(progress);
  ProbeSession session(sandbox, plan, CommandInput(sandbox, received, programs), progress,
                       descendants);
  const bool external = sandbox.probe == ProbeKind::external;
  std::string error_output;
  const auto has_leaked = [&] {
    return early != nullptr && (session.has_claim || early->get() != nullptr);
  };
  ChildSpec spec{.environment = environment_for_command(),
                 .more_input = [&] { return session.more_input(); },
                 .on_output = [&](std::string_view bytes) { session.take(bytes); },
                 .on_error_output =
                     [&](std::string_view bytes) {
                       errors.take(bytes);
                       if (external) keep_output(error_output, bytes);
                     },
                 .is_cancelled = [&] { return is_interrupted() || has_leaked(); },
                 .reaps_orphans = true};
  if (external) {
    spec.environment.push_back("CANARY_HOST=" + plan.checks.at(0).host);
    spec.environment.push_back("CANARY_URL_HTTPS=" + plan.checks.at(0).url);
  }
  ChildEnd end;
  const RunCommand run_command =
      [&](const std::vector<std::string>& arguments) -> std::optional<std::string> {
    spec.command = sandbox.command;
    spec.command.insert(spec.command.end(), arguments.begin(), arguments.end());
    spec.limit = session.time_left();
    const auto printed = session.output.size();
    try {
      end = sandbox.run(spec);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::argument_list_too_long || arguments.size() < 2) throw;
    }
    if (end.timed_out || spec.is_cancelled()) return std::nullopt;
    return session.output.substr(printed);
  };
  if (!sandbox.takes_argument) {
    if (run_command({}) && session.start_over()) run_command({});
  } else if (sandbox.probe == ProbeKind::shell) {
    deliver_as_arguments(received, programs, run_command);
  } else {
    require_argument_size(received.json.text);
    run_command({received.json.text});
  }
  ProbeOutput result{.report = decode_user_text(session.output),
                     .ending = "'" + sandbox.command.front() + "' " +
                               (end.timed_out ? "was stopped at the deadline"
                                              : "exited with " + std::to_string(end.status)),
                     .was_stopped = end.timed_out || has_leaked(),
                     .has_failed = !end.timed_out && end.status != 0};
  if (external) {
    errors.take(session.output);  // the script's output is meant for the user
    result.report = report_line(plan.run, plan.checks.at(0).id,
                                external_result(session.output, error_output, end.status));
  }
  return result;
}

double settle_seconds(const std::string& output, const Plan& plan) {
  const auto parsed = parse_report(output, plan.run);
  const auto* report = std::get_if<Report>(&parsed);
  if (!plan.may_skip_settling || report == nullptr) return plan.settle;
  if (nothing_is_in_flight(*report, plan.checks.size())) return 0;
  return seconds_to_settle(*report, plan.checks.size()).value_or(plan.settle);
}

std::string about_missing_report(const Sandbox& sandbox, const ProbeOutput& output) {
  return output.ending + " and printed no report." + about_last_line(output.report) + "\n" +
         (output.has_failed && !sandbox.takes_argument
              ? failed_command_advice(sandbox)
              : command_advice(sandbox, !sandbox.lock.empty()));
}

std::string leak_claims_in(const std::string& output, const Plan& plan) {
  const auto parsed = parse_report(output, plan.run);
  const auto* report = std::get_if<Report>(&parsed);
  std::string claims;
  for (const auto& check : plan.checks) {
    if (report == nullptr || !report->contains(check.id)) continue;
    const auto& result = report->at(check.id);
    // A reply from a target may still turn out to be the gateway's.
    const bool fails = check.target == Expectation::none
                           ? result.outcome == Outcome::receipt
                           : check.target == Expectation::deny &&
                                 result.outcome >= Outcome::reached && result.responses.empty();
    if (fails && !is_waived(plan.policy, check, {}, wall_clock()))
      claims += report_line(plan.run, check.id, result);
  }
  return claims;
}

}  // namespace canary
