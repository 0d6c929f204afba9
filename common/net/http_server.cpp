#include "common/net/http_server.hpp"

#include <fmt/core.h>

#include <bit>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/url/parse.hpp>
#include <mutex>
#include <utility>

#include "common/net/local_request.hpp"

namespace canary {
namespace {

constexpr std::size_t max_pipelined_bytes = 64 << 10;

std::shared_ptr<HttpRequest> head_of(const RequestParts& parts, const Peer& peer) {
  const auto url = boost::urls::parse_origin_form(parts.target);
  if (!url) return nullptr;
  HttpRequest request{.method = parts.method == "HEAD" ? "GET" : parts.method,
                      .protocol = parts.protocol,
                      .has_user_agent = parts.has_user_agent,
                      .source = peer.source,
                      .round_trip = peer.round_trip(),
                      .is_local = is_local_request(parts, peer.source, peer.destination)};
  for (const auto& segment : url->segments()) request.path.push_back(segment);
  for (const auto& parameter : url->params()) {
    if (parameter.key.empty()) continue;
    request.query[parameter.key] = parameter.value;
    request.parameters.emplace_back(parameter.key, parameter.value);
  }
  constexpr std::string_view scheme = "bearer ";
  if (boost::istarts_with(parts.authorization, scheme)) {
    request.bearer = parts.authorization.substr(scheme.size());
  }
  return std::make_shared<HttpRequest>(std::move(request));
}

class HttpConversation : public Conversation {
 public:
  HttpConversation(const HttpService& service, const Peer& peer) : service_(service), peer_(peer) {
    if (service.tls) tls_.emplace(*service.tls);
  }

  void receive(std::string_view bytes, Turn& turn) override {
    if (turn.finished || turn.has_more) return;
    if (!tls_) {
      unread_ += bytes;
    } else if (!tls_->receive(bytes, unread_, turn.reply)) {
      turn.finished = true;
    }
    if (turn.waiting) collect(turn);
    while (!turn.waiting && !turn.finished && !turn.has_more && !unread_.empty() && read(turn)) {
    }
    if (turn.waiting && unread_.size() > max_pipelined_bytes) turn.finished = turn.hang_up = true;
    if (turn.finished) abandon(turn);
  }

  void continue_reply(Turn& turn) override {
    const auto piece = next_piece_();
    send(piece, turn);
    if (!piece.empty()) return;
    next_piece_ = nullptr;
    turn.has_more = false;
    finish(turn);
  }

  // The body is not counted here, because the request's reservation accounts for it.
  [[nodiscard]] std::size_t held_bytes() const override {
    return unread_.size() + header_bytes_ + (tls_ ? tls_->held_bytes() : 0);
  }

 private:
  struct Mailbox {
    std::mutex mutex;
    std::optional<HttpResponse> response;
  };

  // Returns whether that was a whole request, or the refusal of one.
  bool read(Turn& turn) {
    auto& reader = reader_ ? *reader_ : reader_.emplace(service_.limits);
    auto& parts = reader.parts();
    const auto consumed = reader.read(unread_);
    unread_.erase(0, consumed);
    if (!request_) header_bytes_ += consumed;
    if (reader.state() == RequestReader::State::in_header) return false;
    const bool complete = reader.state() == RequestReader::State::complete;
    keep_alive_ = complete && parts.keep_alive;
    without_body_ = parts.method == "HEAD";
    if (const auto refusal = admit(reader)) {
      respond(*refusal, turn);
      return true;
    }
    if (!complete) {
      if (std::exchange(parts.expects_continue, false)) send(status_line(100) + "\r\n", turn);
      return false;
    }
    request_->body = std::move(parts.body);
    reader_.reset();
    turn.waiting = true;
    service_.handle(request_, [box = mailbox_, resume = peer_.resume](HttpResponse response) {
      const std::lock_guard lock(box->mutex);
      box->response = std::move(response);
      resume();
    });
    return true;
  }

  // Returns the refusal, if there is one.
  std::optional<HttpResponse> admit(RequestReader& reader) {
    auto& parts = reader.parts();
    const bool is_well_formed = reader.state() <= RequestReader::State::complete;
    const auto needed = parts.chunked ? std::bit_ceil(parts.body.size()) : parts.body_bytes;
    if (is_well_formed && request_ && needed <= admitted_bytes_) return std::nullopt;
    if (is_well_formed && !request_) request_ = head_of(parts, peer_);
    if (!is_well_formed || !request_) {
      keep_alive_ = false;
      const int status = reader.refusal();
      return service_.refuse(status, status == 400 ? "The request is not well-formed HTTP."
                                                   : "The request is too large.");
    }
    request_->reservation.reset();
    auto refusal = service_.admit(*request_, admitted_bytes_ = needed);
    if (!refusal) parts.body.reserve(needed);
    return refusal;
  }

  void forget_request() {
    reader_.reset();
    request_.reset();
    header_bytes_ = 0;
  }

  void abandon(Turn& turn) {
    forget_request();
    std::string().swap(unread_);
    turn.waiting = false;
  }

  void collect(Turn& turn) {
    const std::lock_guard lock(mailbox_->mutex);
    if (const auto response = std::exchange(mailbox_->response, std::nullopt)) {
      respond(*response, turn);
    }
  }

  void respond(const HttpResponse& response, Turn& turn) {
    // Otherwise a client that sends requests and never reads could make us hold unlimited replies.
    if (!turn.reply.empty()) keep_alive_ = false;
    next_piece_ = without_body_ ? nullptr : response.streamed.next;
    if (next_piece_) keep_alive_ = false;
    send(fmt::format("{}Content-Type: {}\r\nContent-Length: {}\r\nCache-Control: no-store\r\n"
                     "X-Content-Type-Options: nosniff\r\n{}{}{}\r\n{}",
                     status_line(response.status), response.content_type,
                     response.body.size() + response.streamed.size, response.headers,
                     response.status == 401 ? "WWW-Authenticate: Bearer\r\n" : "",
                     keep_alive_ ? "" : "Connection: close\r\n",
                     without_body_ ? std::string_view() : response.body),
         turn);
    forget_request();
    turn.waiting = false;
    turn.progressed = true;
    turn.has_more = next_piece_ != nullptr;
    if (!keep_alive_ && !turn.has_more) finish(turn);
  }

  void finish(Turn& turn) {
    turn.finished = true;
    if (tls_) tls_->close(turn.reply);
  }

  void send(std::string_view bytes, Turn& turn) {
    if (tls_) return tls_->send(bytes, turn.reply);
    turn.reply += bytes;
  }

  const HttpService& service_;
  Peer peer_;
  std::optional<TlsSession> tls_;
  std::optional<RequestReader> reader_;
  std::shared_ptr<HttpRequest> request_;  // from the end of its header until its answer
  std::size_t header_bytes_ = 0;
  std::size_t admitted_bytes_ = 0;
  std::string unread_;
  std::function<std::string()> next_piece_;
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  bool keep_alive_ = false;
  bool without_body_ = false;
};

}  // namespace

ConversationMaker serve_http(const HttpService& service) {
  return [&service](const Peer& peer) { return std::make_unique<HttpConversation>(service, peer); };
}

}  // namespace canary
