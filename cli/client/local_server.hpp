#pragma once

#include <filesystem>

#include "cli/arguments.hpp"
#include "cli/client/client.hpp"
#include "cli/config/config.hpp"

namespace canary {

// Flags, then the environment, then a server on this machine: the one of --config, ./canary.toml,
// this user's running `canary serve`, /etc/canary/canary.toml, or the defaults. A key that is found
// on disk goes to no other server than its own.
Client connect(const Arguments& arguments);

// The configuration of the server on this machine, found in the same way.
std::optional<Config> local_config(const Arguments& arguments);

// While it lives, this user's commands find the server by themselves.
class LocalServerNotice {
 public:
  explicit LocalServerNotice(const Config& config);
  ~LocalServerNotice();

 private:
  std::filesystem::path file_;
};

}  // namespace canary
