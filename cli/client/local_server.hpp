#pragma once

#include <filesystem>
#include <optional>

#include "cli/client/client.hpp"
#include "cli/context.hpp"

namespace canary {

// A correlator on this machine.
struct LocalServer {
  std::string url;
  std::string key_file;
  std::string ca_file;
  std::string config_file;
};

// The one of `config_file`, ./canary.toml, this user's running `canary serve`,
// /etc/canary/canary.toml, or the defaults. With `url`, only the server that has it.
std::optional<LocalServer> find_local_server(const std::string& config_file,
                                             const std::string& url);

// Flags, then the environment, then a server on this machine. A key that is found on disk goes to
// no other server than its own.
Client connect(const Context& context);

// While it lives, this user's commands find the server by themselves.
class LocalServerNotice {
 public:
  explicit LocalServerNotice(const std::optional<LocalServer>& server);
  ~LocalServerNotice();

 private:
  std::filesystem::path file_;
};

}  // namespace canary
