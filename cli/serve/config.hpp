#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "cli/client/local_server.hpp"
#include "cli/serve/acme.hpp"
#include "common/base/settings_file.hpp"
#include "correlator/settings.hpp"
#include "listener/settings.hpp"

namespace canary {

// What `canary serve` reads. docs/configuration.md has every key.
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
  std::optional<CertificateFiles> api_files;  // none: the private authority's, until ACME's
  std::optional<Acme> acme;
  std::optional<CertificateFiles> sink_tls;
  std::filesystem::path signing_key;  // empty: one is made in the data directory
  std::vector<std::filesystem::path> trusted_keys;
  std::string signing_place;
  std::vector<std::filesystem::path> policy_signers;
  std::string signers_place;
  std::string database_place;
  std::string everything_place;
  std::map<Address, std::string> places;  // of each address to bind, for errors
};

// How this machine reaches its own correlator, if it has one.
std::optional<LocalServer> server_of(const Config& config);

// Throws a SettingError. Relative paths start from the file's directory. Opens no other file.
Config parse_config(std::string_view text, const std::filesystem::path& file);
// With no file, the defaults.
Config load_config(const std::string& file);

// /var/lib/canary for root, and otherwise the user's own.
std::filesystem::path default_data_directory();

}  // namespace canary
