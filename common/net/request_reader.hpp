#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

// Parses HTTP/1 requests from untrusted bytes, within fixed size limits. Bad input is a state, not
// an exception. Each reader is for one thread.
namespace canary {

struct RequestLimits {
  std::size_t header_bytes = std::size_t{32} << 10U;
  std::size_t body_bytes = std::size_t{64} << 10U;
};

// What we use of an HTTP/1 request.
struct RequestParts {
  std::string method;
  std::string target;
  std::string host;
  std::string authorization;
  std::optional<std::string> protocol;  // the value of Canary-Protocol
  bool has_user_agent = false;
  bool has_proxy_header = false;  // Forwarded, Via, X-Real-IP or any X-Forwarded-*
  bool is_http_1_0 = false;
  std::string forwarded_for;   // all X-Forwarded-For headers, joined by commas
  std::string body;            // without chunk framing
  std::size_t body_bytes = 0;  // as announced
  bool chunked = false;
  bool expects_continue = false;
  bool keep_alive = false;
};

// Parses one HTTP/1 request as its bytes come, with Boost.Beast and no socket.
class RequestReader {
 public:
  enum class State { in_header, in_body, complete, malformed, header_too_large, body_too_large };

  explicit RequestReader(const RequestLimits& limits);
  ~RequestReader();

  // `bytes` start at the first that was not yet consumed. Returns how many more now are.
  std::size_t read(std::string_view bytes);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] bool wants_more() const { return state_ <= State::in_body; }
  // The status that refuses a request which failed.
  [[nodiscard]] int refusal() const;
  RequestParts& parts();
  [[nodiscard]] const RequestParts& parts() const;

 private:
  class Parser;
  RequestLimits limits_;
  std::unique_ptr<Parser> parser_;
  State state_ = State::in_header;
  std::size_t consumed_bytes_ = 0;
};

// How many of the first bytes are empty lines, which may come before a request (RFC 9112, 2.2).
std::size_t empty_lines_in(std::string_view bytes);

// "Not Found"
std::string status_reason(int status);
// "HTTP/1.1 404 Not Found\r\n"
std::string status_line(int status);

}  // namespace canary
