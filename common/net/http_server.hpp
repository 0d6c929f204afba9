#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/net/conversation.hpp"
#include "common/net/request_reader.hpp"
#include "common/net/tls.hpp"

// HTTP/1.1 for our own API, with keep-alive and optional TLS. A request can be refused before its
// body takes any memory. The callbacks run on the TCP server's thread and must not block; any
// thread may send the response.
namespace canary {

struct HttpRequest {
  std::string method;
  std::vector<std::string> path;                                // its segments, decoded
  std::map<std::string, std::string> query;                     // the last value of each name
  std::vector<std::pair<std::string, std::string>> parameters;  // all of them
  std::string bearer;
  std::optional<std::string> protocol;  // the value of Canary-Protocol
  bool has_user_agent = false;
  Address source;
  Duration round_trip{};  // of its connection
  bool is_local = false;  // see is_local_request()
  std::string body;
  std::shared_ptr<void> reservation;  // admit() may keep its claim on memory for the body here
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "application/json";
  std::string body;
  std::string headers;  // extra header lines, each ending in "\r\n"
  // In place of `body`, for one that is too large to hold. The connection ends after it.
  struct {
    std::size_t size = 0;
    std::function<std::string()> next;  // an empty piece ends it
  } streamed;
};

// Called once for each request, from any thread, at any later time while the server exists.
using Responder = std::function<void(HttpResponse)>;

struct HttpService {
  // Can refuse a request before its body is read. It is called again as a body of unknown length
  // grows.
  std::function<std::optional<HttpResponse>(HttpRequest& head, std::size_t body_bytes)> admit;
  // The connection keeps the request until it is answered, or the client has gone.
  std::function<void(std::shared_ptr<HttpRequest>, Responder)> handle;
  // Builds the error response for a request that was never handled.
  std::function<HttpResponse(int status, const std::string& detail)> refuse;
  RequestLimits limits;
  std::optional<TlsIdentity> tls;
};

// `service` must outlive the conversations.
ConversationMaker serve_http(const HttpService& service);

}  // namespace canary
