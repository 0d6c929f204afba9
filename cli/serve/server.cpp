#include "cli/serve/server.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>

#include <thread>

#include "cli/serve/signing_keys.hpp"
#include "common/base/log.hpp"
#include "common/base/pem_file.hpp"
#include "launcher/client/client.hpp"
#include "listener/everything/capabilities.hpp"
#include "listener/everything/tap_socket.hpp"
#include "probe/loader/script.hpp"

namespace canary {
namespace {

constexpr std::size_t api_connections = 4096;
constexpr std::size_t spare_descriptors = 256;
constexpr auto first_shipment_limit = 2s;
// A shipment has two batches of about a frame's greatest size.
constexpr RequestLimits api_request_limits{16 << 10, 4 << 20};

HttpResponse only_a_listener() {
  return problem(404, "This node is only a listener. Ask a correlator.");
}

OpenFile lock_data_directory(const std::filesystem::path& directory) {
  try {
    std::filesystem::create_directories(directory);
    auto lock = open_file(directory / "lock", O_WRONLY | O_CREAT);
    if (flock(fileno(lock.get()), LOCK_EX | LOCK_NB) == 0) return lock;
  } catch (const std::system_error& error) {
    throw std::runtime_error("data_dir: cannot use " + directory.string() + ": " +
                             error.code().message() +
                             ".\nName a directory that this user can write.");
  }
  throw std::runtime_error("data_dir: another server is using " + directory.string() +
                           ".\nStop it, or give this one a data_dir of its own.");
}

// A flood of connections must not take the descriptors that the journal and the database need.
std::size_t descriptors_for_connections() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return std::max(files.rlim_cur, 2 * spare_descriptors) - spare_descriptors;
}

// Lowers the listener's limit to what the descriptors allow, and returns the API's limits.
ConnectionLimits share_descriptors(Config& config) {
  const auto usable = descriptors_for_connections();
  const auto for_api = std::min(api_connections, config.is_listener ? usable / 5 : usable);
  auto& wanted = config.listener.connections.connections;
  const auto most = (usable - for_api) / (config.listener.everything.empty() ? 1 : 2);
  if (config.is_listener && most < wanted) {
    log_warning("the open-file limit lowers limits.connections to {}", most);
    wanted = most;
  }
  // One address may be a proxy with every client behind it, so it gets most of the table. With all
  // of it, it could keep the others waiting to be accepted.
  return {for_api, for_api - for_api / 8, std::size_t{64} << 20U, 30s};
}

HttpResponse refusal_for(MetricsAccess access) {
  if (access == MetricsAccess::cannot_tell) return cannot_check_keys();
  return problem(access == MetricsAccess::wrong_role ? 403 : 401,
                 "Off loopback, /metrics needs a live metrics or read key.\nMake one with `canary "
                 "key add NAME --role metrics`, and send Authorization: Bearer KEY.");
}

void check_all_ports_requirements(const Config& config) {
  for (const auto& address : config.listener.everything) {
    if (!is_local(address)) {
      throw SettingError(
          config.everything_location + ": " + address.ip_text() +
          " is not an address of this host.\nName one that it has; behind NAT, the inner one.");
    }
    if (!has_network_capabilities()) {
      throw SettingError(config.everything_location +
                         ": this process lacks CAP_NET_RAW or CAP_NET_ADMIN.\n"
                         "Grant both, as canary.service and compose.yaml do; they are given up "
                         "after the start. Or "
                         "remove the line, and listen only on the ports that are named.");
    }
  }
}

}  // namespace

std::string remedy_for(const BindError& error) {
  if (error.code() == std::errc::permission_denied) {
    return "Ports below 1024 need root or CAP_NET_BIND_SERVICE. Or bind a high port, and map it in "
           "[public].";
  }
  if (error.code() != std::errc::address_in_use) {
    return "Name an address that this host has; behind NAT, 0.0.0.0.";
  }
  return error.address.port() == 53
             ? "A resolver such as systemd-resolved may have it. Bind this host's own address, not "
               "0.0.0.0."
             : "Stop the program that has it (see `ss -lntup`), or choose another port.";
}

Server::Server(Config config)
    : config_(std::move(config)), lock_(lock_data_directory(config_.data_directory)) {
  auto& settings = config_.listener;
  const auto api_limits = share_descriptors(config_);
  if (config_.is_listener)
    settings.sink.identity.emplace(sink_identity(config_)).accept_any_client();
  api_service_ = {std::bind_front(&Server::admit, this), std::bind_front(&Server::handle, this),
                  problem, api_request_limits, std::nullopt};
  if (config_.api_has_tls) api_service_.tls = api_identity(config_);

  if (!config_.upstream.ca_file.empty()) require_pem_size(config_.upstream.ca_file);

  // All ports first, so that one in use is reported before a database has been made.
  std::unique_ptr<Ports> ports;
  std::vector<TcpPort> api_ports;
  try {
    if (config_.is_listener) check_all_ports_requirements(config_);
    if (config_.is_listener) ports = std::make_unique<Ports>(settings);
    for (const auto& address : config_.api)
      api_ports.push_back({listen_tcp(address), serve_http(api_service_)});
  } catch (const BindError& error) {
    throw SettingError(config_.locations[error.address] + ": " + error.what() + ".\n" +
                       remedy_for(error));
  } catch (const FilterTooLarge& error) {
    throw SettingError(config_.everything_location + ": " + error.what());
  } catch (const EverythingError& error) {
    throw SettingError(
        config_.everything_location + ": " + error.what() +
        ".\nIt needs Linux 5.12 with nft_socket and nft_tproxy, the address families AF_PACKET and "
        "AF_NETLINK, and no second server on that address. Or remove the line.");
  }
  drop_network_capabilities();
  if (api_service_.tls) start_reloader(config_.api_files, *api_service_.tls, false);
  if (settings.sink.identity) start_reloader(config_.sink_tls, *settings.sink.identity, true);
  if (config_.is_correlator) start_correlator();
  if (ports) {
    for (const auto& endpoint : ports->endpoints()) log_info("serving {}", endpoint.text());
    listener_.emplace(settings, std::move(ports), shipment_transport());
  }
  if (!config_.api.empty()) metrics_keys_.emplace(key_source());
  // Last, so that whoever waits for /healthz finds the listener announced.
  api_server_.emplace(std::move(api_ports), api_limits);
}

void Server::wait_until_shipping() const {
  if (!api_ || !listener_) return;
  const auto deadline = std::chrono::steady_clock::now() + first_shipment_limit;
  while (!listener_->connected() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(5ms);
}

Server::~Server() {
  stopping_.request_stop();
  if (metrics_keys_) metrics_keys_->stop();
  if (api_) api_->stop();
  api_server_.reset();
  listener_.reset();  // while there is still a database to take its last shipment
}

void Server::start_reloader(const std::optional<CertificateFiles>& named, const TlsIdentity& in_use,
                            bool for_sink) {
  if (named) {
    reloaders_.emplace_back(*named, in_use, for_sink);
  } else if (config_.acme) {
    reloaders_.emplace_back(config_.acme->issued, in_use, for_sink);
  }
}

void Server::start_correlator() {
  auto& settings = config_.correlator;
  // Looked up for each request, since an upgrade replaces the files while this process runs.
  settings.probes = {[](const Plan& plan, bool with_programs) {
                       return probe_script(
                           plan, installed_probes(),
                           with_programs ? Embedding::all_programs : Embedding::no_program);
                     },
                     [] {
                       std::vector<api::OfferedProbe> offered;
                       for (const auto& program : installed_probes().list)
                         offered.push_back({program.processor, program.sha256});
                       return offered;
                     },
                     std::bind_front(&Downloads::compressed_probe, &downloads_)};
  load_signing_keys(config_);
  const bool is_private = settings.database_url.empty();
  if (is_private) settings.database_url = cluster_.emplace(config_.data_directory).url();
  try {
    api_.emplace(services_.emplace(settings));
  } catch (const DatabaseSetupError& error) {
    if (is_private) throw;
    throw SettingError(config_.database_location + ": " + error.what());
  } catch (const std::runtime_error& error) {
    if (is_private) throw;
    throw SettingError(config_.database_location + ": " + error.what() +
                       ".\nCheck the URL, and that its user may create tables in its database.");
  }
  if (!settings.policy_signers.empty())
    policy_review_.emplace(services_->store, settings.policy_signers);
}

ShipmentTransport Server::shipment_transport() {
  if (services_) {
    return [&services = *services_, this](const std::string& shipment) {
      return services.receive(config_.node, shipment);
    };
  }
  const auto client = std::make_shared<Client>(config_.upstream);
  return [client](const std::string& shipment) { return client->send_shipment(shipment); };
}

KnownKeys::Source Server::key_source() {
  if (services_) {
    return [&store = services_->store](const std::string& state) {
      return store.get<RawJson>("live_keys", {state}).text;
    };
  }
  const auto client = std::make_shared<Client>(config_.upstream, stopping_.get_token());
  return [client](const std::string& state) {
    return client->get_as_node("/v1/key-hashes?state=" + url_escape(state));
  };
}

std::optional<HttpResponse> Server::admit(HttpRequest& head, std::size_t body_bytes) {
  if (config_.api_is_behind_proxy) head.is_local = false;
  if (api_) return api_->admit(head, body_bytes);
  return body_bytes == 0 ? std::nullopt : std::optional(only_a_listener());
}

void Server::handle(std::shared_ptr<HttpRequest> request, const Responder& respond) {
  const auto& path = request->path;
  const auto is = [&](const char* name) { return path == std::vector<std::string>{name}; };
  if (is("healthz")) return respond({.body = "{\"status\":\"serving\"}\n"});
  if (is("readyz")) return answer_readiness(std::move(request), respond);
  if (is("metrics")) return answer_metrics(request, respond);
  if (request->method == "GET" && path.size() == 2 && path[0] == "download")
    return respond(downloads_.get(path[1]));
  if (!api_) return respond(only_a_listener());
  if (path.size() < 2 || path[1] != "keys") return api_->handle(std::move(request), respond);
  // The copy must know of a new or revoked key, even if the database stops just afterwards.
  api_->handle(std::move(request), [this, respond](HttpResponse response) {
    if (response.status / 100 == 2) metrics_keys_->renew_soon();
    respond(std::move(response));
  });
}

void Server::answer_metrics(const std::shared_ptr<HttpRequest>& request, const Responder& respond) {
  if (request->is_local) return send_metrics(request, respond);
  if (request->bearer.empty()) return respond(refusal_for(MetricsAccess::unknown_key));
  metrics_keys_->check(request->bearer,
                       [this, waiting = std::weak_ptr(request), respond](MetricsAccess access) {
                         if (access != MetricsAccess::allowed) return respond(refusal_for(access));
                         if (auto kept = waiting.lock()) send_metrics(std::move(kept), respond);
                       });
}

void Server::send_metrics(std::shared_ptr<HttpRequest> request, const Responder& respond) {
  const auto own = listener_ ? listener_->metrics().text() : "";
  if (!api_) return respond({200, metrics_content_type, own});
  api_->handle(std::move(request), [own, respond](HttpResponse response) {
    if (response.status == 200) response.body += own;
    respond(std::move(response));
  });
}

// The cause would tell a stranger which node is deaf, and a load balancer needs only the status.
void Server::answer_readiness(std::shared_ptr<HttpRequest> request, const Responder& respond) {
  const bool may_know_why =
      request->is_local || metrics_keys_->access_of(request->bearer) == MetricsAccess::allowed;
  const auto answer = [may_know_why, respond](HttpResponse response) {
    if (response.status == 200 || may_know_why) return respond(std::move(response));
    respond(problem(503, "The server is not ready.\nIts log and `canary doctor` give the cause."));
  };
  const bool is_shipping = listener_ ? listener_->connected() : api_.has_value();
  const auto answer_for_node = [is_shipping, answer](HttpResponse response) {
    answer(response.status != 200 || is_shipping
               ? std::move(response)
               : problem(503, "The correlator is not taking this node's shipments."));
  };
  if (api_) return api_->handle(std::move(request), answer_for_node);
  answer_for_node({.body = "{\"status\":\"ready\"}\n"});
}

}  // namespace canary
