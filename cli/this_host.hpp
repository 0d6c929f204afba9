#pragma once

#include <optional>
#include <string>

#include "cli/syntax.hpp"
#include "launcher/client/local_server.hpp"
#include "launcher/doctor/diagnosis.hpp"
#include "probe/loader/programs.hpp"

// Everything that the commands need from a server's code. cli/host/ defines it for the full
// program, and cli/standalone/ for the static one, which contains no server. For the main thread.
namespace canary {

void add_host_commands(Syntax& program);
void add_host_acme_commands(Syntax& acme);

// The ServerOfConfig of this program.
std::optional<LocalServer> configured_server(const std::string& file, bool is_named);

// The builds of canary-probe that were installed with this program.
ProbePrograms probes_on_this_host();

// The same for a run with no server, which cannot download one.
ProbePrograms probes_without_server();

struct HostDiagnoses {
  Diagnoses diagnoses;  // none if no configuration was found
  bool is_only_a_listener = false;
};

HostDiagnoses diagnose_this_host(const Context& context);

}  // namespace canary
