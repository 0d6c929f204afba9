#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

// An HTTP and HTTPS client, built on libcurl. It follows no redirect and ignores the environment's
// proxy settings. A network failure is a reply with status zero, not an exception. Each client is
// for one thread at a time.
namespace canary {

struct HttpCall {
  std::string method = "GET";
  std::string url;
  std::string bearer;
  std::string content_type;
  std::string_view body;
  std::chrono::milliseconds timeout{30000};
  std::string ca_file;  // empty: the system's authorities
  bool verify = true;
  bool verify_name = true;
  std::string proxy;                 // empty: none, whatever the environment says
  std::string connect_to;            // "ADDRESS:PORT", to connect to in place of the URL's host
  std::vector<std::string> headers;  // each "Name: value"
  // How far to go: to the end of the reply, to its status, or only until connected (status 200).
  // With `first_bytes`, the body is the first 64 KiB of whatever came, head and all, and the status
  // is 200 if the connection was made.
  enum class Until : std::uint8_t { body, status, connected, first_bytes } until = Until::body;
  std::stop_token stop;  // ends the call within a second, with no reply
};

struct HttpReply {
  int status = 0;  // zero: no reply came, and `error` says why
  std::string body;
  std::string error;
  bool is_certificate_error = false;   // that error is about a certificate, or about `ca_file`
  std::chrono::seconds retry_after{};  // from either form of that header; zero if it asks no wait
  std::map<std::string, std::string> headers;  // by name in lower case; the last value of each

  // `name` may be in any letter case.
  [[nodiscard]] std::optional<std::string> header(std::string_view name) const;
};

// Calls block, and the connection is kept between them.
class HttpClient {
 public:
  HttpClient();
  HttpReply call(const HttpCall& call);

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace canary
