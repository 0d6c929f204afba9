#pragma once

#include <memory>

#include "common/net/http_server.hpp"
#include "correlator/services.hpp"

namespace canary {

// Decides which requests get memory and a thread. Each kind of client has its own of both, so that
// none can hold up another, and what has no key costs the database a few queries a second in all.
class Api {
 public:
  explicit Api(Services& services);
  ~Api();

  // These two are an HttpService's, and return at once.
  std::optional<HttpResponse> admit(HttpRequest& head, std::size_t body_bytes);
  void handle(std::shared_ptr<HttpRequest> request, Responder respond);
  // Waits for the handlers that are running. No request is answered after this.
  void stop();

 private:
  class Dispatcher;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace canary
