#pragma once

#include <memory>
#include <string>

#include "common/net/http_server.hpp"
#include "correlator/services.hpp"

// Decides which requests get memory and a thread. Each kind of request (shipments, small and large
// bodies with a key, unknown keys, /readyz and /metrics) has its own memory, queue and threads, so
// that none holds up another. Requests with no valid key cost the database a few queries a second
// in all, and one address can fill only a part of their queue. A request whose client has gone is
// dropped unless work on it has begun. Thread-safe.
namespace canary {

// An error as application/problem+json (RFC 9457), with no token in it.
HttpResponse problem(int status, const std::string& detail);
// The reply to a key that cannot be looked up. It does not say why, since the client may be anyone.
HttpResponse cannot_check_keys();

class Api {
 public:
  explicit Api(Services& services);
  ~Api();

  // For HttpService::admit and HttpService::handle. Neither blocks.
  std::optional<HttpResponse> admit(HttpRequest& head, std::size_t body_bytes);
  void handle(std::shared_ptr<HttpRequest> request, Responder respond);
  // Waits for the handlers that are running. No request is answered after this.
  void stop();

 private:
  class Dispatcher;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace canary
