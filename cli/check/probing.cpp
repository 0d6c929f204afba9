#include "cli/check/probing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/check/error_relay.hpp"
#include "cli/check/external.hpp"
#include "cli/check/interruption.hpp"
#include "cli/check/loading.hpp"
#include "common/base/child.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/model/report/markers.hpp"
#include "common/model/verdict/waiving.hpp"

namespace canary {
namespace {

constexpr std::size_t max_output_bytes = std::size_t{64} << 20U;
// A loader that has not answered by then is behind a COMMAND that holds back its input or output,
// or is slow to start. It gets a script that needs no answers.
constexpr Duration time_to_answer = 2s;

// What COMMAND reads on standard input, before any lock.
class Feed {
 public:
  Feed(const Sandbox& sandbox, const Received<Plan>& plan, const ProbePrograms& programs)
      : plan_(plan), programs_(programs), has_lock_(!sandbox.lock.empty()) {
    if (sandbox.takes_argument || sandbox.probe == ProbeKind::external) return;
    rest_ = (has_lock_ ? std::string(stay_open_marker) + "\n" : "") + plan.json + "\n";
    if (sandbox.probe == ProbeKind::shell) loader_.emplace(plan.value, programs);
  }

  void hear(std::string_view lines) {
    if (loader_) loader_->hear(lines);
  }

  // Nothing once all has been given.
  std::optional<std::string> next() {
    if (!loader_ || loader_->is_loaded()) return std::exchange(rest_, std::nullopt);
    if (has_lock_ || loader_->has_answered() || boot_clock() - begun_ < time_to_answer)
      return loader_->take_input();
    const auto unsent = loader_->take_input();
    loader_.reset();
    rest_.reset();
    has_sent_script_ = true;
    return unsent + script_ending(plan_.json, programs_, Embedding::all_programs);
  }

  // The whole script's programs are compressed. If the loader's late answer shows that it lacks
  // gzip, this prepares a script for a second call of COMMAND, and returns true.
  bool start_over(std::string_view output) {
    const auto need = has_sent_script_ ? LoaderNeed::find(output, plan_.value.run) : std::nullopt;
    if (!need || need->has_gzip || need->processor.empty()) return false;
    rest_ = loader_script(plan_.value, programs_) + "program_" + need->processor + "=" +
            shell_quoted(encoded_probe(programs_, need->processor, false)) + "\n" +
            script_ending(plan_.json, programs_, Embedding::no_program);
    return true;
  }

 private:
  const Received<Plan>& plan_;
  const ProbePrograms& programs_;
  bool has_lock_;
  bool has_sent_script_ = false;
  Duration begun_ = boot_clock();
  std::optional<LoaderDialogue> loader_;
  std::optional<std::string> rest_;  // for the probe itself
};

// Takes COMMAND's output, and runs the lock when the probe is ready for it.
class Listening {
 public:
  Listening(const Sandbox& sandbox, const Plan& plan, Feed feed, Progress& progress,
            Descendants& descendants)
      : sandbox_(sandbox),
        plan_(plan),
        feed_(std::move(feed)),
        progress_(progress),
        descendants_(descendants) {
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
    feed_.hear(lines);
    results_ +=
        std::ranges::count_if(split(lines, '\n'), [](auto one) { return one.starts_with('{'); });
    has_claim |= plan_.fail_fast && !claims_in(lines, plan_).empty();
    if (awaits_lock_ && lines.find(holding_marker(plan_.run)) != std::string::npos) {
      progress_.show("");
      run_lock(sandbox_, time_left(), descendants_);
      awaits_lock_ = false;
      cue_ = lock_marker;
    }
    show_progress();
  }

  std::optional<std::string> more_input() {
    if (cue_) return std::exchange(cue_, std::nullopt);
    const auto next = feed_.next();
    return awaits_lock_ ? next.value_or("") : next;
  }

  // Whether COMMAND is to be called again, in place of the call that has ended.
  bool start_over() {
    if (!feed_.start_over(output)) return false;
    output.clear();
    whole_ = 0;
    results_ = 0;
    return true;
  }

  std::string output;
  bool has_claim = false;

 private:
  void show_progress() {
    progress_.show(awaits_lock_ ? "Probing " + plan_.environment + " before the lock"
                                : fmt::format("Probing {}: {} of {} checks done", plan_.environment,
                                              std::min(results_, std::ssize(plan_.checks)),
                                              plan_.checks.size()));
  }

  const Sandbox& sandbox_;
  const Plan& plan_;
  Feed feed_;
  Progress& progress_;
  Descendants& descendants_;
  Duration begun_ = boot_clock();
  bool awaits_lock_ = !sandbox_.lock.empty();
  std::optional<std::string> cue_;
  std::size_t whole_ = 0;  // so many bytes of the output are in whole lines
  long results_ = 0;
};

}  // namespace

Probing run_probe(const Sandbox& sandbox, const Received<Plan>& received,
                  const ProbePrograms& programs, Progress& progress, Descendants& descendants,
                  const EarlyVerdict* early) {
  const auto& plan = received.value;
  ErrorRelay errors(progress);
  Listening listening(sandbox, plan, Feed(sandbox, received, programs), progress, descendants);
  const bool external = sandbox.probe == ProbeKind::external;
  std::string error_output;
  const auto has_leaked = [&] {
    return early != nullptr && (listening.has_claim || early->get() != nullptr);
  };
  ChildSpec spec{.environment = environment_for_command(),
                 .more_input = [&] { return listening.more_input(); },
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
  }
  ChildEnd end;
  const Enter enter = [&](const std::vector<std::string>& arguments) -> std::optional<std::string> {
    spec.command = sandbox.command;
    spec.command.insert(spec.command.end(), arguments.begin(), arguments.end());
    spec.limit = listening.time_left();
    const auto printed = listening.output.size();
    try {
      end = run_child(spec);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::argument_list_too_long || arguments.size() < 2) throw;
    }
    if (end.timed_out || spec.is_unwanted()) return std::nullopt;
    return listening.output.substr(printed);
  };
  if (!sandbox.takes_argument) {
    if (enter({}) && listening.start_over()) enter({});
  } else if (sandbox.probe == ProbeKind::shell) {
    deliver_as_arguments(received, programs, enter);
  } else {
    require_fit_for_argument(received.json);
    enter({received.json});
  }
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
