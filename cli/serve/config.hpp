#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "cli/serve/config_tables.hpp"
#include "common/base/settings_file.hpp"
#include "correlator/settings.hpp"
#include "launcher/client/local_server.hpp"
#include "listener/settings.hpp"

// The configuration of `canary serve`; docs/configuration.md has every key. An unknown key or a bad
// value is a SettingError that names its line and a remedy. Safe on any thread.
namespace canary {

// Each `location` is a file, line and key, for error messages.
struct Config {
  std::filesystem::path file;  // empty: these are the defaults
  std::filesystem::path data_directory;
  bool logs_json = false;
  std::string node;
  bool is_listener = true;
  bool is_correlator = true;
  ListenerSettings listener;
  CorrelatorSettings correlator;
  ApiAccess upstream;  // of a node that is only a listener
  std::vector<Address> api;
  bool api_has_tls = false;
  bool api_is_behind_proxy = false;           // so a request from loopback may be anyone's
  std::optional<CertificateFiles> api_files;  // none: the private authority's, until ACME's
  std::optional<Acme> acme;
  std::optional<CertificateFiles> sink_tls;
  std::filesystem::path signing_key;  // empty: one is made in the data directory
  std::vector<std::filesystem::path> trusted_keys;
  std::string signing_location;
  std::vector<std::filesystem::path> policy_signers;
  std::string signers_location;
  std::string database_location;
  std::string everything_location;
  std::map<Address, std::string> locations;  // of each address to bind
};

// How this machine reaches its own correlator, if it has one.
std::optional<LocalServer> server_of(const Config& config);

// Relative paths start from the file's directory. Opens no other file.
Config parse_config(std::string_view text, const std::filesystem::path& file);
// With no file, the defaults.
Config load_config(const std::string& file);

// /var/lib/canary for root, and otherwise the user's own.
std::filesystem::path default_data_directory();

}  // namespace canary
