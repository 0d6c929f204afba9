#include "cli/this_host.hpp"

namespace canary {
namespace {

[[noreturn]] void refuse(const std::string& what) {
  throw std::runtime_error("this static program is only a client, and cannot " + what +
                           ".\nInstall the package for that. To reach a server, set CANARY_URL "
                           "and CANARY_API_KEY.");
}

struct Absent {
  static void declare(Syntax& syntax) { syntax.take_anything(); }
  static int run(const Context& /*context*/) { refuse("run or set up a server"); }
};

constexpr const char* absent = "Not in the static program";

}  // namespace

void add_host_commands(Syntax& program) {
  program.command<Absent>("serve", absent, Needs::nothing);
  program.command<Absent>("init", absent, Needs::nothing);
}

void add_host_acme_commands(Syntax& acme) { acme.command<Absent>("renew", absent, Needs::nothing); }

std::optional<LocalServer> configured_server(const std::string& /*file*/, bool is_named) {
  if (is_named) refuse("read a server's configuration");
  return std::nullopt;
}

// It may have been put anywhere, and the directories around it may be anyone's.
ProbePrograms probes_on_this_host() { return {}; }

HostFindings examine_this_host(const Context& context) {
  if (!context.config.empty()) refuse("read a server's configuration");
  return {};
}

}  // namespace canary
