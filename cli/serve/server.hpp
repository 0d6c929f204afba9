#pragma once

#include <list>
#include <memory>
#include <optional>

#include "cli/serve/certificate_watch.hpp"
#include "cli/serve/config.hpp"
#include "cli/serve/downloads.hpp"
#include "common/base/files.hpp"
#include "correlator/api/api.hpp"
#include "correlator/store/private_cluster.hpp"
#include "listener/listener.hpp"

namespace canary {

// What to do about it.
std::string remedy_for(const BindError& error);

// One `canary serve`: the roles that its configuration names, wired together.
class Server {
 public:
  // Serves from here on. Throws, with a remedy, if it cannot.
  explicit Server(Config config);
  ~Server();

 private:
  void watch(const std::optional<CertificateFiles>& named, const TlsIdentity& in_use,
             bool for_sink);
  void start_correlator();
  [[nodiscard]] Courier courier();
  std::optional<HttpResponse> admit(HttpRequest& head, std::size_t body_bytes);
  void handle(std::shared_ptr<HttpRequest> request, const Responder& respond);

  Config config_;
  OpenFile lock_;
  Downloads downloads_;
  HttpService api_service_;
  std::list<CertificateWatch> watches_;
  std::optional<PrivateCluster> cluster_;
  std::optional<Services> services_;
  std::optional<Api> api_;
  std::optional<Listener> listener_;
  std::optional<TcpServer> api_server_;
};

}  // namespace canary
