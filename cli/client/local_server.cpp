#include "cli/client/local_server.hpp"

#include <unistd.h>

#include <csignal>

#include "cli/state_directory.hpp"
#include "cli/this_host.hpp"
#include "common/base/files.hpp"
#include "common/base/json_fields.hpp"

namespace canary {

namespace fs = std::filesystem;

CANARY_JSON_FIELDS(LocalServer, url, key_file, ca_file, config_file)

namespace {

fs::path notices() { return user_state_directory() / "servers"; }

std::vector<LocalServer> running_servers() {
  std::vector<LocalServer> servers;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(notices(), none)) {
    const auto process = parse_integer(entry.path().filename().string());
    if (!process || *process <= 0 || kill(static_cast<pid_t>(*process), 0) != 0) continue;
    if (auto server = parse_json_as<LocalServer>(read_file(entry))) servers.push_back(*server);
  }
  return servers;
}

}  // namespace

std::optional<LocalServer> find_local_server(const std::string& config_file,
                                             const std::string& url) {
  const auto from = [&](const std::string& file) {
    auto server = configured_server(file, !config_file.empty());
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

Client connect(const Context& context) {
  ApiAccess given = context.access;
  while (given.url.ends_with('/')) given.url.pop_back();
  if (!given.url.empty() && !is_http_url(given.url)) {
    throw std::runtime_error("'" + given.url +
                             "' is not a URL.\nSet CANARY_URL like http://127.0.0.1:8470.");
  }
  if (given.url.empty() || given.key.empty()) {
    const auto local = find_local_server(context.config, given.url);
    if (!local && given.url.empty()) {
      throw std::runtime_error(
          "no correlator is configured here.\nSet CANARY_URL and CANARY_API_KEY.");
    }
    if (local) {
      given.url = local->url;
      given.is_local = true;
      if (given.ca_file.empty()) given.ca_file = local->ca_file;
      // Without it the server's own refusal says what is missing.
      if (given.key.empty() && access(local->key_file.c_str(), R_OK) == 0) {
        given.key = read_file(local->key_file);
      }
    }
  }
  if (given.ca_file.empty()) given.ca_file = ca_file_from_environment();
  given.key = printable(trim(given.key));
  return Client(std::move(given));
}

LocalServerNotice::LocalServerNotice(const std::optional<LocalServer>& server) {
  if (!server) return;
  try {
    make_private_directory(notices());
    for (const auto& entry : fs::directory_iterator(notices())) {
      const auto other = parse_json_as<LocalServer>(read_file(entry));
      if (other && other->url == server->url) fs::remove(entry);  // we hold its port, so it crashed
    }
    file_ = notices() / std::to_string(getpid());
    replace_file(file_, dump_json(*server), Readers::owner);
  } catch (const std::system_error&) {
    file_.clear();  // a service may have no home; its clients read its configuration instead
  }
}

LocalServerNotice::~LocalServerNotice() {
  std::error_code gone;
  if (!file_.empty()) fs::remove(file_, gone);
}

}  // namespace canary
