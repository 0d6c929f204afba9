#include "launcher/local/sandbox_user.hpp"

#include <unistd.h>

#include "common/base/environment.hpp"
#include "common/base/text.hpp"

namespace canary {

SandboxUser user_for(const std::string& program, const std::string& named) {
  const auto wanted = named.empty() ? environment_variable("SUDO_USER").value_or("") : named;
  if (wanted.empty() || geteuid() != 0) return {};
  // The static client has no NSS modules, and so would not find a directory's users by itself.
  const auto entry = Tool{"getent"}.call({"passwd", "--", wanted}).output;
  const auto parts = split(trim(entry), ':');
  if (parts.size() < 6) {
    throw std::runtime_error("there is no user '" + printable(wanted, 80) +
                             "'.\nGive --as an account of this machine, or root.");
  }
  const Words field(parts.begin(), parts.end());
  if (field[2] == "0") return {};
  const auto runtime_directory = "/run/user/" + field[2];
  SandboxUser user{field[0],
                   {"setpriv", "--reuid=" + field[2], "--regid=" + field[3], "--init-groups", "--",
                    "env", "HOME=" + field[5], "USER=" + field[0], "LOGNAME=" + field[0]}};
  std::error_code ignored;
  if (std::filesystem::exists(runtime_directory, ignored))
    user.prefix.push_back("XDG_RUNTIME_DIR=" + runtime_directory);
  const auto passes = [&](const Words& test) {
    return Tool{"test", user.prefix}.call(test).succeeded;
  };
  const bool needs_sudo =
      named.empty() && std::filesystem::path(program).filename() == "docker" &&
      std::filesystem::exists("/var/run/docker.sock", ignored) &&
      !passes({"-w", "/var/run/docker.sock", "-o", "-w", runtime_directory + "/docker.sock"});
  return needs_sudo ? SandboxUser() : user;
}

}  // namespace canary
