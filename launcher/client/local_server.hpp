#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "common/base/json_fields.hpp"
#include "launcher/client/client.hpp"

// Finds the correlator to talk to, so that commands on a server's own machine need no URL or key.
// Safe on any thread.
namespace canary {

// A correlator on this machine.
struct LocalServer {
  std::string url;
  std::string key_file;
  std::string ca_file;
  std::string config_file;

  CANARY_FIELDS(url, key_file, ca_file, config_file)
};

// Returns the correlator of a configuration file, or of the defaults if `file` is empty.
// `is_named`: the user named the file. It is a callback because only the full program has the code.
using ServerOfConfig =
    std::function<std::optional<LocalServer>(const std::string& file, bool is_named)>;

// Looks at `config_file` if it is given. Otherwise at ./canary.toml, this user's running
// `canary serve`, /etc/canary/canary.toml and the defaults, in that order. With a `url`, only a
// server with that URL counts.
std::optional<LocalServer> find_local_server(const std::string& config_file, const std::string& url,
                                             const ServerOfConfig& server_of_config);

// Fills in what `given` lacks from a server on this machine. A key that is found on disk is sent
// only to its own server.
ApiAccess complete_access(ApiAccess given, const std::string& config_file,
                          const ServerOfConfig& server_of_config);

// $XDG_STATE_HOME/canary, or ~/.local/state/canary.
std::filesystem::path user_state_directory();

// A file that lets this user's commands find a running server. The destructor removes it.
class LocalServerRecord {
 public:
  explicit LocalServerRecord(const std::optional<LocalServer>& server);
  ~LocalServerRecord();

 private:
  std::filesystem::path file_;
};

}  // namespace canary
