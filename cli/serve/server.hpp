#pragma once

#include <list>
#include <memory>
#include <optional>
#include <stop_token>

#include "cli/serve/certificates.hpp"
#include "cli/serve/config.hpp"
#include "cli/serve/downloads.hpp"
#include "cli/serve/metrics_keys.hpp"
#include "common/base/files.hpp"
#include "correlator/api/api.hpp"
#include "correlator/runs/policy_review.hpp"
#include "correlator/store/private_cluster.hpp"
#include "listener/listener.hpp"

// One `canary serve`: the roles that its configuration names, wired together. It is made and
// destroyed on the main thread, and serves on threads of its own in between.
namespace canary {

// What the user can do about a port that could not be bound.
std::string remedy_for(const BindError& error);

class Server {
 public:
  // Starts serving. Throws, with a remedy, if it cannot.
  explicit Server(Config config);
  ~Server();

  // Waits briefly for its own correlator to take its listener's first shipment, as /readyz asks.
  void wait_until_shipping() const;

 private:
  void start_reloader(const std::optional<CertificateFiles>& named, const TlsIdentity& in_use,
                      bool for_sink);
  void start_correlator();
  [[nodiscard]] ShipmentTransport shipment_transport();
  [[nodiscard]] KnownKeys::Source key_source();
  std::optional<HttpResponse> admit(HttpRequest& head, std::size_t body_bytes);
  void handle(std::shared_ptr<HttpRequest> request, const Responder& respond);
  void answer_metrics(const std::shared_ptr<HttpRequest>& request, const Responder& respond);
  void send_metrics(std::shared_ptr<HttpRequest> request, const Responder& respond);
  void answer_readiness(std::shared_ptr<HttpRequest> request, const Responder& respond);

  Config config_;
  OpenFile lock_;
  Downloads downloads_;
  HttpService api_service_;
  std::list<CertificateReloader> reloaders_;
  std::optional<PrivateCluster> cluster_;
  std::optional<Services> services_;
  std::optional<PolicyReview> policy_review_;
  std::stop_source stopping_;
  std::optional<MetricsKeys> metrics_keys_;
  std::optional<Api> api_;
  std::optional<Listener> listener_;
  std::optional<TcpServer> api_server_;
};

}  // namespace canary
