#include "cli/commands/judging.hpp"

#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/this_host.hpp"
#include "common/base/files.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/policy/policy_file.hpp"
#include "launcher/check/loading.hpp"
#include "launcher/local/diversion.hpp"
#include "launcher/local/sandbox_user.hpp"

namespace canary {

void LocalOptions::declare(Syntax& syntax) {
  syntax.flag("--local", is_local,
              "Listen at this machine's uplink, with no server. It needs root");
  syntax.option("--policy", &policy, "With --local: the policy").names_a_file();
  syntax.option("--as", &user, "With --local: whom to start the sandbox as (whoever ran sudo)");
}

Judging::Judging(const Context& context, const LocalOptions& local, const RunOptions& options)
    : local_(local) {
  if (!local.is_local) {
    if (!local.policy.empty() || !local.user.empty()) {
      throw std::runtime_error(
          "--policy and --as are for --local.\nGive a server its policy with `canary env set`.");
    }
    if (options.environment.empty()) {
      throw std::runtime_error(
          "--env is required.\nName one of your server's environments, or use --local, which needs "
          "no server.");
    }
    client_.emplace(connect(context));
    return;
  }
  refuse_locally(!options.plan.zone.empty(), "--zone");
  if (!local.policy.empty()) {
    unhosted_.policy =
        parse_policy(read_file(local.policy, max_policy_file_bytes), local.policy, built_in_check);
    unhosted_.policy.rules.version = 1;
    mark_expired(unhosted_.policy.rules, wall_clock());
  }
  require_local_rights();
  unhosted_.probes = probes_without_server();
}

void Judging::refuse_locally(bool is_given, const std::string& what) const {
  if (is_given && local_.is_local)
    throw std::runtime_error(what + " needs a server.\nLeave it out, or leave out --local.");
}

RunFunction Judging::check() const {
  return [this](const Launch& launch, const api::OpenRunRequest& request) {
    if (!client_) return run_local_check(unhosted_, launch, request);
    auto client = client_->clone();
    return run_check({client, probes_on_this_host()}, launch, request);
  };
}

ProbeSource Judging::probes() const {
  return [this] {
    return client_ ? available_probes(probes_on_this_host(), *client_) : unhosted_.probes;
  };
}

Words Judging::as_user(const std::string& program) const {
  if (!local_.is_local) return {};
  auto user = user_for(program, local_.user);
  if (local_.user.empty() && !user.name.empty())
    print_problem("running " + program + " as " + user.name +
                  "; `--as root` would run it as root.");
  return std::move(user.prefix);
}

Tool Judging::engine(const EngineOptions& options) const {
  auto tool = choose_engine(options.engine);
  tool.as_user = as_user(tool.name);
  return tool;
}

}  // namespace canary
