#include "common/net/request_reader.hpp"

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <utility>  // Asio 1.81 uses std::exchange without including it

namespace canary {

namespace beast = boost::beast;
namespace http = beast::http;

// Keeps only the fields that we use, so that a request costs no allocation for the others.
class RequestReader::Parser : public http::basic_parser<true> {
 public:
  RequestParts parts;

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;

  void on_request_impl(http::verb, Text method, Text target, int version, Error&) override {
    parts.method = method;
    parts.target = target;
    parts.is_http_1_0 = version == 10;
  }
  void on_field_impl(http::field field, Text name, Text value, Error&) override {
    if (field == http::field::host) parts.host = value;
    if (field == http::field::authorization) parts.authorization = value;
    if (field == http::field::expect)
      parts.expects_continue = beast::iequals(value, "100-continue");
    if (beast::iequals(name, "x-forwarded-for")) parts.forwarded_for.append(",").append(value);
    if (beast::iequals(name, "canary-protocol")) parts.protocol.emplace(value);
    if (beast::iequals(name, "user-agent")) parts.has_user_agent = true;
    constexpr std::string_view forwarded = "x-forwarded-";
    parts.has_proxy_header |= field == http::field::forwarded || field == http::field::via ||
                              beast::iequals(name, "x-real-ip") ||
                              beast::iequals(name.substr(0, forwarded.size()), forwarded);
  }
  void on_header_impl(Error&) override {
    parts.body_bytes = content_length().value_or(0);
    parts.chunked = chunked();
    parts.keep_alive = keep_alive();
  }
  std::size_t on_body_impl(Text bytes, Error&) override {
    parts.body.append(bytes);
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }
  void on_response_impl(int, Text, int, Error&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}
};

RequestReader::RequestReader(const RequestLimits& limits)
    : limits_(limits), parser_(std::make_unique<Parser>()) {
  parser_->header_limit(static_cast<std::uint32_t>(limits.header_bytes));
  parser_->body_limit(limits.body_bytes);
}

RequestReader::~RequestReader() = default;

std::size_t RequestReader::read(std::string_view bytes) {
  std::size_t consumed = parser_->got_some() ? 0 : empty_lines_in(bytes);
  while (wants_more() && consumed < bytes.size()) {
    beast::error_code error;
    const auto rest = bytes.substr(consumed);
    consumed += parser_->put(boost::asio::const_buffer(rest.data(), rest.size()), error);
    if (error == http::error::need_more) break;
    if (error == http::error::header_limit) {
      state_ = State::header_too_large;
    } else if (error == http::error::body_limit) {
      state_ = State::body_too_large;
    } else if (error) {
      state_ = State::malformed;
    } else if (parser_->is_header_done()) {
      state_ = parser_->is_done() ? State::complete : State::in_body;
    }
  }
  // Beast counts neither the header lines that it has consumed, nor chunk framing and trailers.
  const auto total = consumed_bytes_ + bytes.size();
  if (state_ == State::in_header && total > limits_.header_bytes) state_ = State::header_too_large;
  if (state_ == State::in_body && total > limits_.header_bytes + 2 * limits_.body_bytes) {
    state_ = State::body_too_large;
  }
  consumed_bytes_ += consumed;
  return consumed;
}

int RequestReader::refusal() const {
  if (state_ == State::header_too_large) return 431;
  return state_ == State::body_too_large ? 413 : 400;
}

RequestParts& RequestReader::parts() { return parser_->parts; }
const RequestParts& RequestReader::parts() const { return parser_->parts; }

std::size_t empty_lines_in(std::string_view bytes) {
  return std::min(bytes.find_first_not_of("\r\n"), bytes.size());
}

std::string status_reason(int status) {
  return http::obsolete_reason(http::int_to_status(static_cast<unsigned>(status)));
}

std::string status_line(int status) {
  return "HTTP/1.1 " + std::to_string(status) + " " + status_reason(status) + "\r\n";
}

}  // namespace canary
