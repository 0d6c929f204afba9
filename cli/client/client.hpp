#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "common/base/json.hpp"
#include "common/base/time.hpp"
#include "common/base/url.hpp"
#include "common/net/http_client.hpp"

namespace canary {

struct ApiAccess {
  std::string url;
  std::string key;
  std::string ca_file;
  std::string proxy;
  bool is_local =
      false;  // dialled by an address of this machine, which its certificate need not name
};

// The authorities to trust for the API; empty for the system's.
std::string ca_file_from_environment();

// The server refused, or could not be reached. The message is for the user.
struct ApiError : std::runtime_error {
  ApiError(int http_status, const std::string& message)
      : std::runtime_error(message), status(http_status) {}
  // It may work if tried again.
  [[nodiscard]] bool passing() const { return status == 0 || status >= 500; }

  int status;  // zero: no reply
};

// Calls a correlator's API. It ignores the proxy variables, which are the sandbox's under test.
// Every call throws an ApiError unless it succeeds.
class Client {
 public:
  explicit Client(ApiAccess access) : access_(std::move(access)) {}

  // For another thread.
  [[nodiscard]] Client another() const { return Client(access_); }

  std::string send(const std::string& method, const std::string& path, std::string_view body = {},
                   const std::string& content_type = "", Duration limit = 30s);
  Json get(const std::string& path, Duration limit = 30s);
  Json post(const std::string& path, const Json& body);
  Json remove(const std::string& path);

 private:
  [[nodiscard]] Json parsed(const std::string& reply) const;

  ApiAccess access_;
  HttpClient http_;
};

// Repeats a call that is safe to repeat, while the server or its database is away, for a minute.
void outlast_outage(const std::function<void()>& call);

}  // namespace canary
