// All that needs CLI11 is in this file: the parser, and the Syntax through which commands use it.
#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "cli/commands/commands.hpp"
#include "cli/outline.hpp"
#include "cli/output.hpp"
#include "cli/this_host.hpp"
#include "cli/verdict/publish.hpp"
#include "common/base/environment.hpp"
#include "common/model/verdict/verdict.hpp"

namespace canary {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): commands nest two deep
Outline outline_of(const CLI::App& app) {
  Outline outline{app.get_name(), app.get_description(), app.get_footer()};
  for (const auto* option : app.get_options()) {
    Outline::Option entry{.help = option->get_description()};
    for (const auto& name : option->get_lnames()) entry.flags.push_back("--" + name);
    entry.value = entry.flags.empty()              ? option->get_name(true)
                  : option->get_expected_min() > 0 ? "VALUE"
                                                   : "";
    entry.common = option->get_group() == "Server" || option->check_lname("json") ||
                   option->check_lname("config") || option->check_lname("help");
    outline.options.push_back(std::move(entry));
  }
  for (const auto* inner : app.get_subcommands({})) outline.commands.push_back(outline_of(*inner));
  return outline;
}

std::string chosen_path(const CLI::App& program) {
  std::string path = "canary";
  for (const auto* app = &program; !app->get_subcommands().empty();) {
    app = app->get_subcommands().front();
    path += " " + app->get_name();
  }
  return path;
}

}  // namespace

Argument& Argument::required() {
  option_->required();
  return *this;
}

Argument& Argument::names_a_file() {
  option_->type_name("FILE");
  return *this;
}

Argument& Argument::one_of(const std::vector<std::string>& choices) {
  option_->check(CLI::IsMember(choices));
  return *this;
}

Argument& Argument::positive() {
  option_->check(CLI::Range(1L, std::numeric_limits<long>::max()).description("POSITIVE"));
  return *this;
}

Argument& Argument::split_at_commas() {
  option_->delimiter(',');
  return *this;
}

Argument& Argument::one_value_each_time() {
  option_->allow_extra_args(false);
  return *this;
}

Argument Syntax::option(const std::string& names, Value value, const std::string& help) {
  return Argument(
      std::visit([&](auto* target) { return app_.add_option(names, *target, help); }, value));
}

void Syntax::flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
}

void Syntax::footer(const std::string& text) { app_.footer(text); }

void Syntax::allow_unknown_arguments() { app_.allow_extras(); }

void Syntax::common_flags() {
  flag("--json", invocation_.context.json, "Print JSON: a document, or JSON Lines for a list");
  option("--config", &invocation_.context.config, "The server's configuration").names_a_file();
}

Syntax Syntax::group(const std::string& name, const std::string& help) {
  return {*app_.add_subcommand(name, help)->require_subcommand(0, 1), invocation_};
}

Syntax Syntax::add(const std::string& name, const std::string& help, Needs needs,
                   const std::function<int()>& run) {
  auto& app = *app_.add_subcommand(name, help);
  app.callback([&chosen = invocation_.command, run] { chosen = run; });
  Syntax command(app, invocation_);
  command.common_flags();
  if (needs == Needs::nothing) return command;
  // Not CLI11's envname(): one command's variable would overwrite another's flag.
  const auto access = [&](const char* flag, std::string& value, const std::string& variable,
                          const std::string& description) {
    value = environment_variable(variable.c_str()).value_or("");
    app.add_option(flag, value, description + " (" + variable + ")")->group("Server");
  };
  auto& given = invocation_.context.access;
  access("--url", given.url, "CANARY_URL", "The API, if it is not a local server's");
  access("--api-key", given.key, "CANARY_API_KEY", "The key, if not its admin.key");
  access("--ca-file", given.ca_file, "CANARY_CA_FILE", "Its certificate's authority");
  access("--api-proxy", given.proxy, "CANARY_PROXY", "A proxy to reach it through");
  return command;
}

int run_command_line(int argc, char** argv) {
  Invocation invocation;
  CLI::App app("Egress Canary: confirm from the other end that a sandbox has no way out.",
               "canary");
  app.set_version_flag("--version", "canary " CANARY_VERSION);
  app.require_subcommand(0, 1);
  Syntax program(app, invocation);
  program.common_flags();
  for (const auto add : {add_host_commands, add_doctor, add_acme, add_check, add_scan, add_env,
                         add_run, add_incident, add_sightings, add_policy, add_evidence, add_audit,
                         add_node, add_key, add_alert, add_completion}) {
    add(program);
  }

  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && (words[0] == "__complete" || words[0] == "__manual")) {
    const auto outline = outline_of(app);
    print_raw(words[0] == "__manual" ? manual_page(outline)
                                     : completions(outline, std::span(words).subspan(1)));
    return 0;
  }
  escape_challenge_value(words);
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto path = chosen_path(app);
    const auto problem = std::string(error.what()) + ".\nSee `" + path + " --help`.";
    if (path == "canary check" || path == "canary watch" || path == "canary scan" ||
        path == "canary run verdict")
      publish_usage_error(std::vector<std::string>(argv + 1, argv + argc), problem);
    throw std::runtime_error(problem);
  }
  if (invocation.command) return invocation.command();
  std::cerr << app.help();
  return exit_error;
}

}  // namespace canary
