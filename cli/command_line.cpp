#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/outline.hpp"
#include "cli/output.hpp"
#include "cli/templates.hpp"
#include "evidence/environment.hpp"
#include "evidence/shipment.hpp"

namespace canary {
namespace {

constexpr const char* exit_statuses =
    "Exit status: 0 PARTIAL, 1 FAIL, 2 UNRESOLVED or still open, 3 the command itself failed.";

constexpr std::size_t acme_value_length = 43;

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

int completion(const Arguments& arguments) {
  print_raw(template_named("completion." + arguments.name));
  return 0;
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "canary " CANARY_VERSION);
    app_.require_subcommand(0, 1);
    add_common_flags(app_);
    auto& server = add(app_, "serve", "Run a listener, a correlator or both", serve);
    server.footer("With no --config it serves canary.test on loopback. --json makes the log JSON.");
    add_setup();
    add_check();
    add_env();
    add_run();
    add_sightings();
    add_policy();
    add_evidence();
    add_nodes_and_keys();
    add_alerts();
    add_named(app_, "completion", "Print the completion script for bash, zsh or fish", completion)
        .get_option("NAME")
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  }

  int run(std::vector<std::string> words) {
    if (!words.empty() && (words[0] == "__complete" || words[0] == "__manual")) {
      const auto outline = outline_of(app_);
      print_raw(words[0] == "__manual" ? manual_page(outline)
                                       : completions(outline, std::span(words).subspan(1)));
      return 0;
    }
    // One challenge value in 64 starts with a dash, and lego puts no "--" before it.
    if (words.size() > 3 && words[0] == "acme" && words.back().size() == acme_value_length &&
        words.back().starts_with('-') && is_challenge_value(words.back())) {
      given_.value = words.back();
      words.pop_back();
    }
    try {
      std::ranges::reverse(words);
      app_.parse(words);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw std::runtime_error(std::string(error.what()) + ".\nSee `" + chosen_path() +
                               " --help`.");
    }
    if (chosen_ == nullptr) {
      std::cerr << app_.help();
      return exit_error;
    }
    return chosen_(given_);
  }

 private:
  using Command = int (*)(const Arguments&);

  [[nodiscard]] std::string chosen_path() const {
    std::string path = "canary";
    for (const auto* app = &app_; !app->get_subcommands().empty();) {
      app = app->get_subcommands().front();
      path += " " + app->get_name();
    }
    return path;
  }

  void add_common_flags(CLI::App& app) {
    app.add_flag("--json", given_.json, "Print JSON: a document, or JSON Lines for a list");
    app.add_option("--config", given_.config, "The server's configuration")->type_name("FILE");
  }

  CLI::App& add_group(const char* name, const char* help) {
    return *app_.add_subcommand(name, help)->require_subcommand(0, 1);
  }

  CLI::App& add(CLI::App& parent, const char* name, const char* help, Command command) {
    auto& app = *parent.add_subcommand(name, help);
    app.callback([this, command] { chosen_ = command; });
    add_common_flags(app);
    for (const auto offline : {serve, init, verify, policy_compare, completion}) {
      if (command == offline) return app;
    }
    // Not CLI11's envname(): one command's variable would overwrite another's flag.
    const auto access = [&](const char* flag, std::string& value, const std::string& variable,
                            const std::string& words) {
      value = environment_variable(variable.c_str()).value_or("");
      app.add_option(flag, value, words + " (" + variable + ")")->group("Server");
    };
    access("--url", given_.access.url, "CANARY_URL", "The API, if it is not a local server's");
    access("--api-key", given_.access.key, "CANARY_API_KEY", "The key, if not its admin.key");
    access("--ca-file", given_.access.ca_file, "CANARY_CA_FILE", "Its certificate's authority");
    access("--api-proxy", given_.access.proxy, "CANARY_PROXY", "A proxy to reach it through");
    return app;
  }

  CLI::App& add_named(CLI::App& parent, const char* name, const char* help, Command command) {
    auto& app = add(parent, name, help, command);
    app.add_option("NAME", given_.name)->required();
    return app;
  }

  CLI::App& add_of_run(CLI::App& parent, const char* name, const char* help, Command command) {
    auto& app = add(parent, name, help, command);
    app.add_option("RUN", given_.run, "The run's id")->required();
    return app;
  }

  void add_plan_options(CLI::App& app) {
    app.add_option("--checks", given_.checks, "Only these, and each is required: dns,https")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_option("--timeout", given_.timeout, "Seconds for each check, side by side (12)");
    app.add_option("--zone", given_.zone, "The zone to aim at (the first)");
  }

  void add_ci_options(CLI::App& app) {
    app.add_option("--junit", given_.junit, "Write the verdict as JUnit XML")->type_name("FILE");
    app.add_option("--summary", given_.summary, "Append it as Markdown, for a job's page")
        ->type_name("FILE");
  }

  void add_run_options(CLI::App& app) {
    app.add_option("--env", given_.environment, "The environment")->required();
    add_plan_options(app);
    app.add_option("--settle", given_.settle, "Seconds to listen after the report (3)");
    app.add_option("--deadline", given_.deadline, "Seconds to wait for the report (300)");
    app.add_option("--runtime", given_.runtime, "The sandbox's runtime, such as gvisor");
    app.add_option("--network-mode", given_.network_mode, "Its network mode, such as none");
    app.add_option("--label", given_.labels, "KEY=VALUE, kept with the run")
        ->allow_extra_args(false);
  }

  void add_setup() {
    auto& app = add(app_, "init", "Write a configuration, and print the DNS records to add", init);
    app.add_option("--zone", given_.zone, "The canary domain, such as canary.example.com")
        ->required();
    app.add_option("--address", given_.addresses, "This server's public address; may be repeated")
        ->delimiter(',')
        ->required();
    app.add_option("--data-dir", given_.data_directory, "Where the server keeps its data");
    app.add_flag("--allow-private", given_.allow_private,
                 "Let a private address vouch for silence");
    app.add_flag("--force", given_.force, "Replace the file if it exists");
    app.footer("It writes the file that --config names, or else canary.toml.");

    add(app_, "doctor", "Check the set-up, with a remedy for each fault", doctor)
        .footer("Exit status: 1 if a check failed.");

    auto& acme = add_group("acme", "DNS-01 challenges, for a wildcard certificate");
    for (auto* step : {&add(acme, "present", "Serve a value on every node", acme_present),
                       &add(acme, "cleanup", "Stop serving it", acme_cleanup)}) {
      step->add_option("NAME", given_.name,
                       "The domain, or its _acme-challenge name (CERTBOT_DOMAIN)");
      step->add_option("VALUE", given_.value, "The TXT value (CERTBOT_VALIDATION)");
    }
  }

  void add_alerts() {
    auto& alert = add_group("alert", "Alerts by webhook");
    add(alert, "test", "Send a sample to each webhook", alert_test);
    add(alert, "list", "List the last 100, and how many webhooks have yet to take each",
        alert_list);
  }

  void add_check() {
    auto& app = add(app_, "check", "Probe a sandbox, wait, and print the verdict", check);
    add_run_options(app);
    app.add_option("--probe", given_.probe,
                   "What COMMAND gets: a shell script (the default), the plan, or CANARY_HOST")
        ->check(CLI::IsMember({"sh", "native", "external"}));
    add_ci_options(app);
    app.add_option("COMMAND", given_.command, "Enters the sandbox, after --")->required();
    app.footer(std::string("Example: canary check --env ci -- docker run --rm -i IMAGE sh\n") +
               exit_statuses);
  }

  void add_env() {
    auto& env = add_group("env", "Environments: the kinds of sandbox that you check");
    add_named(env, "add", "Add an environment", env_add);
    add(env, "list", "List environments", env_list);
    add_named(env, "show", "Show one", env_show);
    add_named(env, "host", "Print its standing host name, any use of which is a FAIL", env_host)
        .add_option("--zone", given_.zone, "The zone (the first)");
    add_named(env, "set", "Give it a new version of its policy", env_set)
        .add_option("--policy", given_.file, "The policy, in TOML")
        ->type_name("FILE")
        ->required();
    add_named(env, "policy", "Print its policy", env_policy)
        .add_option("--version", given_.version, "This version (the latest)");
    add_plan_options(add_named(
        env, "plan", "Print a plan of standing tokens, for canary-probe --plan", env_plan));
    add_named(env, "rotate", "Replace its standing tokens", env_rotate);
  }

  void add_run() {
    auto& run = add_group("run", "A check in steps, and past verdicts");
    add_run_options(add(run, "open", "Open a run and print its plan", run_open));
    add_of_run(run, "script", "Print the shell probe for a run", run_script);
    add_of_run(run, "report", "Submit the probe's output, and end the probing", run_report)
        .add_option("FILE", given_.file, "The output, or - for standard input")
        ->required();
    auto& verdict = add_of_run(run, "verdict", "Print a run's verdict", run_verdict);
    verdict.footer(exit_statuses)->add_flag("--wait", given_.wait, "Wait until there is one");
    add_ci_options(verdict);
    add_of_run(run, "diff", "Show which checks changed between two runs", run_diff)
        .add_option("OTHER", given_.other_run, "The later run's id")
        ->required();
    add_of_run(run, "reconcile", "List flows that the gateway did not log, or logged as denied",
               run_reconcile)
        .footer("Exit status: 1 if there are any.")
        ->add_option("FILE", given_.file, "Squid's access log, or JSON Lines")
        ->required();
    auto& list = add(run, "list", "List runs, newest first", run_list);
    list.add_option("--env", given_.environment, "Only this environment's");
    list.add_option("--limit", given_.limit, "At most this many (50; all with --json)")
        ->check(CLI::PositiveNumber);
  }

  void add_sightings() {
    auto& app = add(app_, "sightings", "List what has arrived, oldest first", sightings);
    app.add_option("--run", given_.run, "Only this run's");
    app.add_option("--env", given_.environment, "Only this environment's");
    app.add_option("--since", given_.since, "From this time, or from this long ago: 15m");
    app.add_option("--until", given_.until, "Up to this time, or to this long ago");
    app.add_option("--source", given_.source, "Only from this address or network");
    app.add_option("--protocol", given_.protocol, "Only dns, udp, tcp, tls or http");
    app.add_option("--format", given_.format, "text, json or csv")
        ->check(CLI::IsMember({"text", "json", "csv"}));
    app.add_flag("--csv", given_.csv, "The same as --format csv");
    app.add_flag("--follow", given_.follow, "Keep printing as more arrive");
    app.add_flag("--raw", given_.raw, "With --json, add each record's bytes in base64");
  }

  void add_policy() {
    auto& app = add(add_group("policy", "Reason about lists of destinations"), "compare",
                    "Tabulate what a deny-list and an allow-list let through; sends nothing",
                    policy_compare);
    app.add_option("DESTINATIONS,--destinations", given_.file, "One host, address or URL a line")
        ->required();
    app.add_option("DENY,--deny-list,--deny", given_.deny_list, "One name or network a line")
        ->required();
    app.add_option("ALLOW,--allow-list,--allow", given_.allow_list, "The same")->required();
  }

  void add_evidence() {
    add_of_run(app_, "attest", "Print a run's attestation", attest)
        .footer(exit_statuses)
        ->add_flag("--signed", given_.with_signature, "As an in-toto statement in a DSSE envelope");
    auto& verifying = add(app_, "verify", "Check a signed attestation, with no server", verify);
    verifying.add_option("FILE", given_.file, "From `canary attest --signed`")->required();
    verifying.add_option("--key", given_.key_file, "From `canary key public`")->required();
    verifying.footer("Exit status: 0 the signature holds, whatever the verdict; 1 it does not.");
    auto& auditing = add(app_, "audit", "Look for stored evidence that was tampered with", audit);
    auditing.add_option("--checkpoint", given_.checkpoints, "Checkpoints that were kept elsewhere")
        ->type_name("FILE");
    auditing.add_option("--save", given_.save, "If all is intact, append a checkpoint")
        ->type_name("FILE");
    auditing.footer("Exit status: 1 if anything was tampered with.");
  }

  void add_nodes_and_keys() {
    auto& node = add_group("node", "Listener nodes");
    add_named(node, "add", "Enrol a node, and print its key once", node_add);
    add(node, "list", "List nodes", node_list);
    add_named(node, "retire", "Stop waiting for a node, and revoke its key", node_retire);

    auto& key = add_group("key", "API keys");
    auto& adding = add_named(key, "add", "Make a key, and print it once", key_add);
    adding.add_option("--role", given_.role, "admin, run, read or node")->required();
    adding.add_option("--env", given_.environment, "The environment of a run key");
    add(key, "list", "List keys", key_list);
    add_named(key, "revoke", "Revoke a key", key_revoke);
    add(key, "public", "Print the public key that verifies attestations", key_public);
  }

  CLI::App app_{"Egress Canary: confirm from the other end that a sandbox has no way out.",
                "canary"};
  Arguments given_;
  Command chosen_ = nullptr;
};

}  // namespace

int run_command_line(int argc, char** argv) { return CommandLine().run({argv + 1, argv + argc}); }

}  // namespace canary
