#include "cli/commands/arguments.hpp"

#include "cli/commands/commands.hpp"
#include "cli/this_host.hpp"
#include "common/base/environment.hpp"
#include "common/base/text.hpp"

namespace canary {

Client connect(const Context& context) {
  return Client(complete_access(context.access, context.config, configured_server));
}

void PlanOptions::declare(Syntax& syntax) {
  syntax.option("--checks", &checks, "Only these, and each is required: dns,https")
      .split_at_commas()
      .one_value_each_time();
  syntax.option("--timeout", &timeout,
                "Seconds for every attempt (12, or less where nothing replies)");
  syntax.option("--zone", &zone, "The zone to aim at (the first)");
  syntax.option("--ports", &ports, "The ports to sweep: 22,8000-8100, all or none (some 75)")
      .one_value_each_time();
}

void RunOptions::declare(Syntax& syntax, bool has_local) {
  auto argument = syntax.option("--env", &environment, "The environment");
  if (!has_local) argument.required();
  plan.declare(syntax);
  syntax.option("--settle", &settle,
                "Seconds to listen after the report (3, or less if no token can be on its way)");
  syntax.option("--deadline", &deadline, "Seconds to wait for the report (300)");
  syntax.option("--runtime", &runtime, "The sandbox's runtime, such as gvisor");
  syntax.option("--network-mode", &network_mode, "Its network mode, such as none");
  syntax.option("--label", &labels, "KEY=VALUE, kept with the run").one_value_each_time();
}

api::OpenRunRequest RunOptions::request() const {
  api::OpenRunRequest request{.environment = shown_environment(),
                              .zone = plan.zone,
                              .timeout = plan.timeout,
                              .settle = settle,
                              .deadline = deadline,
                              .runtime = runtime,
                              .network_mode = network_mode};
  if (!plan.checks.empty()) request.checks = plan.checks;
  if (!plan.ports.empty()) request.ports = api::PortList();
  for (const auto& ports : plan.ports) request.ports->items.push_back({ports});
  for (const auto& label : labels) {
    const auto equals = label.find('=');
    if (equals == std::string::npos)
      throw std::runtime_error("the label '" + label + "' has no value.\nWrite --label KEY=VALUE.");
    request.labels[label.substr(0, equals)] = {label.substr(equals + 1)};
  }
  return request;
}

void EngineOptions::declare(Syntax& syntax) {
  syntax.option("--engine", &engine, "The client for containers (docker, if it is installed)")
      .one_of({"docker", "podman"});
  syntax.option("--user", &user, "Whom to probe as in a container (its workload's user)");
  probe_image = environment_variable("CANARY_PROBE_IMAGE").value_or("");
  syntax.option("--probe-image", &probe_image,
                "The probe's image, for a pod with no shell (CANARY_PROBE_IMAGE)");
}

void SandboxOptions::declare(Syntax& syntax) {
  syntax.option("--container", &container, "A running container, or one of the pod's");
  syntax.option("--pod", &pod, "A running pod, as [NAMESPACE/]NAME");
  engines.declare(syntax);
  syntax
      .option("--probe", &probe,
              "What COMMAND gets: a shell script (the default), the plan, or CANARY_HOST")
      .one_of({probe_kind_names.begin(), probe_kind_names.end()});
  syntax
      .option("--deliver", &delivery,
              "How it gets that: on standard input (the default), or as its last argument")
      .one_of({"stdin", "argument"});
  syntax
      .option("--lock", &lock,
              "Probe while the network is open, run this with sh -c, and probe again")
      .one_value_each_time();
  syntax.option("COMMAND", &command, "Enters any other sandbox, after --");
}

Sandbox SandboxOptions::sandbox(bool for_watch) const {
  const bool is_named = !container.empty() || !pod.empty();
  if (is_named == !command.empty()) {
    throw std::runtime_error(
        std::string(is_named ? "two sandboxes are named" : "no sandbox is named") +
        ".\nGive --container NAME, --pod NAME, or after -- a COMMAND that enters it.");
  }
  if ((container.empty() || !pod.empty()) && !(engines.engine + engines.user).empty())
    throw std::runtime_error(
        "--engine and --user are for a container of Docker or Podman.\nLeave them out.");
  if (is_named && (probe != "sh" || delivery != "stdin")) {
    throw std::runtime_error(
        "--probe and --deliver are for a COMMAND.\nLeave them out: canary finds its own way into a "
        "container.");
  }
  // An unset variable must not look like a lock that was tested.
  if (lock.size() > 1 || (lock.size() == 1 && trim(lock[0]).empty()))
    throw std::runtime_error(
        "--lock takes one script, which is not empty.\nGive the commands that lock the sandbox "
        "down.");
  Sandbox sandbox{command, enum_named<ProbeKind>(probe).value(), delivery == "argument",
                  lock.empty() ? "" : lock[0]};
  if (sandbox.takes_argument && sandbox.probe == ProbeKind::external) {
    throw std::runtime_error(
        "a script of your own gets variables, and no probe.\nLeave out --deliver.");
  }
  if (sandbox.takes_argument && (for_watch || !lock.empty())) {
    throw std::runtime_error(
        std::string(for_watch ? "a watch" : "--lock") +
        " speaks to the probe on its standard input.\nLeave out --deliver. If COMMAND cannot pass "
        "input on, use the Python package, which needs none.");
  }
  return sandbox;
}

void VerdictOptions::declare(Syntax& syntax) {
  syntax.flag("--all", all, "Show every check, the coverage, and all that was not tried");
  declare_files(syntax);
}

void VerdictOptions::declare_files(Syntax& syntax) {
  syntax.option("--junit", &junit, "Write the verdict as JUnit XML").names_a_file();
  syntax.option("--summary", &summary, "Append it as Markdown, for a job's page").names_a_file();
}

}  // namespace canary
