#include "cli/this_host.hpp"

namespace canary {
namespace {

[[noreturn]] void refuse(const std::string& what) {
  throw std::runtime_error("this static program is only a client, and cannot " + what +
                           ".\nInstall the package for that. To reach a server, set CANARY_URL "
                           "and CANARY_API_KEY.");
}

struct Unavailable {
  static void declare(Syntax& syntax) { syntax.allow_unknown_arguments(); }
  static int run(const Context& /*context*/) { refuse("run or set up a server"); }
};

constexpr const char* unavailable_help = "Not in the static program";

}  // namespace

void add_host_commands(Syntax& program) {
  program.command<Unavailable>("serve", unavailable_help, Needs::nothing);
  program.command<Unavailable>("init", unavailable_help, Needs::nothing);
}

void add_host_acme_commands(Syntax& acme) {
  acme.command<Unavailable>("renew", unavailable_help, Needs::nothing);
}

std::optional<LocalServer> configured_server(const std::string& /*file*/, bool is_named) {
  if (is_named) refuse("read a server's configuration");
  return std::nullopt;
}

// This program may have been copied anywhere, so the files near it cannot be trusted.
ProbePrograms probes_on_this_host() { return {}; }

HostDiagnoses diagnose_this_host(const Context& context) {
  if (!context.config.empty()) refuse("read a server's configuration");
  return {};
}

}  // namespace canary
