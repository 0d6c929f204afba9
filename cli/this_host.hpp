#pragma once

#include <optional>
#include <string>

#include "cli/client/local_server.hpp"
#include "cli/setup/diagnosis.hpp"
#include "cli/syntax.hpp"
#include "probe/loader/programs.hpp"

// All that the commands know of a server's code. cli/host/ defines it for the full program, and
// cli/standalone/ for the static one, which has none of that code.
namespace canary {

void add_host_commands(Syntax& program);
void add_host_acme_commands(Syntax& acme);

// The correlator of that configuration, or with no file of the defaults. `is_named`: by the user.
std::optional<LocalServer> configured_server(const std::string& file, bool is_named);

// Those that were installed with this program.
ProbePrograms probes_on_this_host();

struct HostFindings {
  Diagnoses diagnoses;  // none if no configuration was found
  bool is_only_a_listener = false;
};

HostFindings examine_this_host(const Context& context);

}  // namespace canary
