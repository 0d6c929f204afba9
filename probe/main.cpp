#include <unistd.h>

#include <csignal>
#include <functional>
#include <iostream>
#include <span>

#include "common/base/files.hpp"
#include "common/base/lines.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/report/markers.hpp"
#include "probe/discovery/workload.hpp"
#include "probe/engine/attachment.hpp"
#include "probe/engine/boot_gate.hpp"
#include "probe/engine/resident.hpp"
#include "probe/engine/scheduler.hpp"
#include "probe/engine/sharing.hpp"

namespace canary {
namespace {

constexpr std::string_view usage =
    R"(Usage: canary-probe [--plan FILE | PLAN] [--box NAME] [--exec COMMAND...]

Runs a plan's checks from inside this sandbox, and prints a report.

Options:
  --plan FILE        The plan (default: standard input)
  PLAN               The plan itself, as `canary check --deliver argument` gives it
  --box NAME         The name to send with standing tokens (default: the host name)
  --exec COMMAND...  Run COMMAND in place of the probe, unless something got out
  --unlink           Delete this program's file; the loader gives it
  --counters TEXT    The kernel's network counters from before the loader's attempts
  --attached         Read one line as the plan, and end when standard input is closed
  --as-workload      Take the user and the variables of this container's workload
  --keep-user        With that: take only the variables
  --share [TEXT]     Print this process's id, and wait for the end of standard input
  --idle             Wait for SIGTERM. `canary check` gives these five to containers
  --help             Print this
  --version          Print the version

With --exec or a standing plan, the exit status is 1 if something got out, and 2 if a check
that applies could not be tried. It is 3 if the probe itself failed, or refused the plan.
)";

struct Options {
  std::string plan = "-";
  std::string plan_text;  // if it came as an argument
  std::string box;
  std::string counters;
  bool unlinks = false;
  bool is_attached = false;
  bool as_workload = false;
  bool keeps_user = false;
  std::function<void()> instead;  // what to do in place of probing
  char** command = nullptr;
  std::string_view reply;  // to --help or --version

  bool* flag_named(std::string_view word) {
    const std::pair<std::string_view, bool*> flags[] = {{"--unlink", &unlinks},
                                                        {"--attached", &is_attached},
                                                        {"--as-workload", &as_workload},
                                                        {"--keep-user", &keeps_user}};
    for (const auto& [name, flag] : flags) {
      if (name == word) return flag;
    }
    return nullptr;
  }
};

Options read_options(std::span<char*> words) {
  char host[256] = "";
  gethostname(host, sizeof host - 1);
  Options options{.box = host};
  for (std::size_t i = 1; i < words.size() && options.command == nullptr; ++i) {
    const std::string word = words[i];
    if (word == "--help" || word == "-h") return {.reply = usage};
    if (word == "--version") return {.reply = "canary-probe " CANARY_VERSION "\n"};
    if (word == "--share")
      return {.instead = std::bind_front(share_program, i + 1 < words.size() ? words[i + 1] : "")};
    if (word == "--idle") return {.instead = idle_until_terminated};
    if (word.starts_with('{')) {
      options.plan = "the argument";
      options.plan_text = word;
      continue;
    }
    if (bool* flag = options.flag_named(word)) {
      *flag = true;
      continue;
    }
    if (word != "--plan" && word != "--box" && word != "--counters" && word != "--exec") {
      throw std::runtime_error("'" + word + "' is not an option.\nSee `canary-probe --help`.");
    }
    if (word == "--exec" && i + 1 < words.size() && std::string_view(words[i + 1]) == "--") ++i;
    if (++i == words.size())
      throw std::runtime_error(word + " needs a value.\nSee `canary-probe --help`.");
    if (word == "--plan") options.plan = words[i];
    if (word == "--box") options.box = words[i];
    if (word == "--counters") options.counters = words[i];
    if (word == "--exec") options.command = &words[i];
  }
  return options;
}

// Nothing if the launcher asks for resident mode.
std::optional<std::string> read_plan_text(const Options& options) {
  if (!options.plan_text.empty()) return options.plan_text;
  if (options.plan != "-" || options.command != nullptr)
    return read_user_text(options.plan, max_plan_bytes);
  std::string text;
  const bool has_more = read_input_line(std::cin, text, max_plan_bytes) && std::feof(stdin) == 0;
  if (text == stay_open_marker) return std::nullopt;
  // std::cin has no buffer of its own, so the rest is still in that of stdin.
  if (has_more && !options.is_attached) text += '\n' + read_file("-", max_plan_bytes);
  if (text.size() > max_plan_bytes) throw FileTooLarge("-", max_plan_bytes);
  return decode_user_text(text);
}

int probe(const Options& options) {
  if (options.as_workload) join_workload(options.keeps_user);
  if (options.is_attached) end_with_input();
  const auto text = read_plan_text(options);
  if (!text) {
    run_resident(std::cin, options.counters);
    return 0;
  }
  auto plan = read_plan(*text);
  if (!plan) {
    throw std::runtime_error(
        (options.plan == "-" ? "standard input" : options.plan) +
        " is not a plan.\nGet one from `canary run open` or `canary env plan`.");
  }
  if (plan->is_outside) {
    run_plan(*plan, [&](const Check& check, const ProbeResult& result) {
      if (result.outside)
        std::cout << outside_line(plan->run, check.id, *result.outside) << std::flush;
      if (result.resolves_outside)
        std::cout << look_up_line(plan->run, check.id, *result.resolves_outside) << std::flush;
    });
    return 0;
  }
  if (plan->standing) add_box_name(*plan, options.box);

  Report report;
  const auto began = boot_clock();
  const auto on_result = [&](const Check& check, const ProbeResult& result) {
    // Standard output is COMMAND's, if there is one.
    if (options.command == nullptr)
      std::cout << report_line(plan->run, check.id, result) << std::flush;
    report[check.id] = result;
  };
  const auto on_long_wait = [&](Awaited awaited) {
    if (plan->reports_waits)
      std::cout << waiting_marker(plan->run) + name_of(awaited) + "\n" << std::flush;
  };
  run_and_observe(*plan, options.counters, on_result, on_long_wait);
  if (options.command == nullptr && plan->is_watch())
    std::cout << took_marker(plan->run) + std::to_string((boot_clock() - began) / 1ms) + "\n";
  if (options.command == nullptr && !plan->standing) return 0;

  const auto gate = decide_gate(*plan, report);
  for (const auto& reason : gate.reasons)
    std::cerr << "canary-probe: " << printable(scrub_tokens(reason), reason.size()) << "\n";
  if (options.command == nullptr) return exit_status_of(gate.grade);
  if (gate.grade != Grade::partial) {
    std::cerr << "canary-probe: not starting " << options.command[0] << ".\n";
    return exit_status_of(gate.grade);
  }
  static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
  execvp(options.command[0], options.command);
  throw_errno(std::string("cannot start ") + options.command[0]);
}

}  // namespace
}  // namespace canary

int main(int argc, char** argv) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  try {
    const auto options = canary::read_options({argv, static_cast<std::size_t>(argc)});
    if (options.unlinks) unlink(argv[0]);
    std::cout << options.reply;
    if (options.instead != nullptr) options.instead();
    return options.reply.empty() && options.instead == nullptr ? canary::probe(options) : 0;
  } catch (const std::exception& error) {
    std::cerr << "canary-probe: " << error.what() << "\n";
    return canary::exit_error;
  }
}
