#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "common/api/protocol.hpp"
#include "common/base/time.hpp"
#include "common/base/url.hpp"
#include "common/net/http_client.hpp"

// Calls a correlator's API. Every call throws an ApiError unless it succeeds, and the reply of a
// server with another protocol number is never a success. It ignores the proxy variables, since
// those belong to the sandbox under test. A Client is for one thread at a time.
namespace canary {

struct ApiAccess {
  std::string url;
  std::string key;
  std::string ca_file;
  std::string proxy;
  bool is_local = false;  // reached at an address of this machine, which its certificate may omit
};

// The file of authorities to trust for the API; empty for the system's.
std::string ca_file_from_environment();

// The server refused, or could not be reached. The message is for the user.
struct ApiError : std::runtime_error {
  static constexpr int no_reply = 0;
  // The reply is not from a correlator of our protocol, so its own status means nothing.
  static constexpr int wrong_server = -1;

  ApiError(int http_status, const std::string& message)
      : std::runtime_error(message), status(http_status) {}

  // Whether the same request may work later.
  [[nodiscard]] bool is_transient() const { return status == no_reply || status >= 500; }

  int status;  // an HTTP status, or one of the constants above
};

// Throws an ApiError if the server at `url` speaks another protocol. An error reply need not carry
// the number, since it may come from a proxy in between.
void require_same_protocol(const std::string& url, int status,
                           const std::optional<std::string>& protocol);

class Client {
 public:
  static constexpr Duration default_timeout = 30s;

  explicit Client(ApiAccess access, std::stop_token stop = {})
      : access_(std::move(access)), stop_(std::move(stop)) {}

  // A client with a connection of its own, for another thread. Once `stop` is requested, its
  // calls fail within a second.
  [[nodiscard]] Client clone(std::stop_token stop = {}) const {
    return Client(access_, std::move(stop));
  }

  // Returns the reply's body.
  std::string send(const std::string& method, const std::string& path, std::string_view body = {},
                   const std::string& content_type = "", Duration timeout = default_timeout);

  template <typename Reply = RawJson>
  Reply get(const std::string& path, Duration timeout = default_timeout) {
    return parse<Reply>(send("GET", path, {}, "", timeout));
  }

  template <typename Reply = RawJson>
  Reply post(const std::string& path, std::string_view json = "{}",
             Duration timeout = default_timeout) {
    return parse<Reply>(send("POST", path, json, "application/json", timeout));
  }

  template <typename Reply = RawJson>
  [[nodiscard]] Reply parse(std::string_view body) const {
    try {
      return from_json<Reply>(body);
    } catch (const JsonError& error) {
      throw unreadable_reply(error);
    }
  }

  // For a listener. Shipments have a format version of their own, so that nodes can be updated one
  // at a time, and no protocol number is sent or checked.
  std::string send_shipment(std::string_view shipment);
  // For a listener too, and so with no protocol number.
  std::string get_as_node(const std::string& path);

 private:
  static constexpr Duration node_timeout = 8s;

  HttpReply call(HttpCall call, Duration timeout);
  HttpReply call_with_protocol(HttpCall request, Duration timeout);
  [[nodiscard]] ApiError unreachable(const HttpReply& reply) const;
  [[nodiscard]] std::string body_of(HttpReply reply) const;
  [[nodiscard]] ApiError unreadable_reply(const JsonError& error) const;

  ApiAccess access_;
  std::stop_token stop_;
  HttpClient http_;
  bool has_seen_protocol_ = false;
};

// Repeats a call for up to a minute while the server or its database is unavailable. The call must
// be safe to repeat.
void retry_during_outage(const std::function<void()>& call);

// "&NAME=VALUE" for a URL's query, or nothing if the value is empty.
std::string query_parameter(const std::string& name, const std::string& value);

}  // namespace canary
