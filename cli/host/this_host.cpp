#include "cli/this_host.hpp"

#include <unistd.h>

#include "cli/host/commands.hpp"
#include "cli/host/diagnosis.hpp"

namespace canary {
namespace {

std::optional<Config> local_config(const Context& context) {
  if (!context.config.empty()) return load_config(context.config);
  if (const auto server = find_local_server("", context.access.url, configured_server))
    return load_config(server->config_file);
  for (const char* file : {"canary.toml", "/etc/canary/canary.toml"}) {
    if (access(file, R_OK) == 0) return load_config(file);
  }
  return std::nullopt;
}

}  // namespace

ProbePrograms probes_on_this_host() { return installed_probes(); }

ProbePrograms probes_without_server() { return installed_probes(); }

void add_host_commands(Syntax& program) {
  add_serve(program);
  add_init(program);
}

void add_host_acme_commands(Syntax& acme) { add_renew(acme); }

std::optional<LocalServer> configured_server(const std::string& file, bool /*is_named*/) {
  return server_of(load_config(file));
}

HostDiagnoses diagnose_this_host(const Context& context) {
  const auto config = local_config(context);
  if (!config) return {};
  return {diagnose_host(*config), !config->is_correlator};
}

}  // namespace canary
