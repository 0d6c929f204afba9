#include "launcher/client/local_server.hpp"

#include <unistd.h>

#include <csignal>

#include "common/base/environment.hpp"
#include "common/base/files.hpp"
#include "common/base/pem_file.hpp"
#include "common/base/text.hpp"

namespace canary {

namespace fs = std::filesystem;

namespace {

fs::path records_directory() { return user_state_directory() / "servers"; }

std::vector<LocalServer> running_servers() {
  std::vector<LocalServer> servers;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(records_directory(), none)) {
    const auto process = parse_integer(entry.path().filename().string());
    if (!process || *process <= 0 || kill(static_cast<pid_t>(*process), 0) != 0) continue;
    if (auto server = parse_json_as<LocalServer>(read_file(entry))) servers.push_back(*server);
  }
  return servers;
}

}  // namespace

std::optional<LocalServer> find_local_server(const std::string& config_file, const std::string& url,
                                             const ServerOfConfig& server_of_config) {
  const auto from = [&](const std::string& file) {
    auto server = server_of_config(file, !config_file.empty());
    return server && (url.empty() || server->url == url) ? server : std::nullopt;
  };
  if (!config_file.empty()) return from(config_file);
  if (access("canary.toml", R_OK) == 0) {
    if (auto server = from("canary.toml")) return server;
  }
  auto running = running_servers();
  std::erase_if(running, [&](const auto& server) { return !url.empty() && server.url != url; });
  if (running.size() > 1 && url.empty()) {
    throw std::runtime_error(
        "several servers are running here.\nChoose one with --config or CANARY_URL.");
  }
  if (!running.empty()) return running.front();
  return from(access("/etc/canary/canary.toml", R_OK) == 0 ? "/etc/canary/canary.toml" : "");
}

ApiAccess complete_access(ApiAccess given, const std::string& config_file,
                          const ServerOfConfig& server_of_config) {
  while (given.url.ends_with('/')) given.url.pop_back();
  if (!given.url.empty() && !is_http_url(given.url)) {
    throw std::runtime_error("'" + given.url +
                             "' is not a URL.\nSet CANARY_URL like http://127.0.0.1:8470.");
  }
  if (given.url.empty() || given.key.empty()) {
    const auto local = find_local_server(config_file, given.url, server_of_config);
    if (!local && given.url.empty()) {
      throw std::runtime_error(
          "no correlator is configured here.\nSet CANARY_URL and CANARY_API_KEY.");
    }
    if (local) {
      given.url = local->url;
      given.is_local = true;
      if (given.ca_file.empty()) given.ca_file = local->ca_file;
      // If the key cannot be read, the server's refusal tells the user what is missing.
      if (given.key.empty() && access(local->key_file.c_str(), R_OK) == 0) {
        given.key = read_file(local->key_file, mebibyte);
      }
    }
  }
  if (given.ca_file.empty()) given.ca_file = ca_file_from_environment();
  require_pem_size(given.ca_file);
  given.key = printable_ascii(trim(given.key));
  return given;
}

fs::path user_state_directory() {
  if (const auto state = environment_variable("XDG_STATE_HOME")) return fs::path(*state) / "canary";
  return fs::absolute(environment_variable("HOME").value_or(".")) / ".local/state/canary";
}

LocalServerRecord::LocalServerRecord(const std::optional<LocalServer>& server) {
  if (!server) return;
  try {
    make_private_directory(records_directory());
    for (const auto& entry : fs::directory_iterator(records_directory())) {
      const auto other = parse_json_as<LocalServer>(read_file(entry));
      // This process holds that server's port, so it must have crashed.
      if (other && other->url == server->url) fs::remove(entry);
    }
    file_ = records_directory() / std::to_string(getpid());
    replace_file(file_, to_json(*server), Readers::owner);
  } catch (const std::system_error&) {
    file_.clear();  // a service may have no home; its clients read its configuration instead
  }
}

LocalServerRecord::~LocalServerRecord() {
  std::error_code gone;
  if (!file_.empty()) fs::remove(file_, gone);
}

}  // namespace canary
