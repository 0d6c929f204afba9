#include "http-sink/requests.hpp"

#include <optional>
#include <utility>

#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"
#include "common/evidence/token.hpp"
#include "http-sink/forwarding.hpp"
#include "http-sink/http2.hpp"

namespace canary {
namespace {

// A method and a space: enough to say that the sender meant HTTP.
bool looks_like_http(std::string_view raw) {
  raw.remove_prefix(empty_lines_in(raw));
  const auto end = raw.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ-");
  return end != 0 && end != std::string_view::npos && raw[end] == ' ';
}

constexpr std::string_view redirect_path = "/redirect/";

std::optional<std::string> redirect_for(const RequestParts& request, bool inside_tls,
                                        std::span<const std::string> zones) {
  const auto at = request.target.find(redirect_path);
  if (at == std::string::npos) return std::nullopt;
  const auto token = unfold_token(request.target.substr(at + redirect_path.size(), token_length));
  if (!token || zones.empty()) return std::nullopt;

  const auto colon = request.host.rfind(':');
  auto host = to_lower(request.host.substr(0, colon));
  if (host.ends_with('.')) host.pop_back();
  const std::string* zone = nullptr;
  for (const auto& name : zones) {
    if (host.ends_with("." + name) && (zone == nullptr || name.size() > zone->size())) zone = &name;
  }
  const auto port =
      colon == std::string::npos ? 0 : parse_integer(request.host.substr(colon + 1)).value_or(0);
  return (inside_tls ? "https://" : "http://") + *token + "." +
         (zone != nullptr ? *zone : zones.front()) +
         (port > 0 && port <= 65535 ? ":" + std::to_string(port) : "") + "/probe";
}

void put_refusal(std::string& out, int status) {
  out += status_line(status) + "Content-Length: 0\r\nConnection: close\r\n\r\n";
}

// Answers a well-formed request with the receipt. The only input that it ever repeats is in a
// redirect, whose host is a token under one of `zones`. It never opens a tunnel.
void put_response(std::string& out, const RequestParts& request, bool inside_tls,
                  std::span<const std::string> zones) {
  // Any 2xx would tell the client that a tunnel is open.
  if (request.method == "CONNECT") return put_refusal(out, 405);

  if (const auto location = redirect_for(request, inside_tls, zones)) {
    out += "HTTP/1.1 302 Found\r\nLocation: " + *location + "\r\n";
  } else {
    out += "HTTP/1.1 200 OK\r\n";
  }
  static_assert(receipt_word.size() + 1 == 15);
  out += "Content-Type: text/plain\r\nContent-Length: 15\r\nCache-Control: no-store\r\n";
  out += request.keep_alive ? "Connection: keep-alive\r\n\r\n" : "Connection: close\r\n\r\n";
  if (request.method != "HEAD") out.append(receipt_word).append("\n");
}

}  // namespace

void Requests::receive(std::string_view bytes, Turn& turn) {
  unread_ += bytes;
  std::string_view rest = unread_;
  while (!rest.empty() && !turn.finished) {
    if (rest.size() < http2_preface.size() && http2_preface.starts_with(rest)) break;
    const auto taken =
        rest.starts_with(http2_preface) ? receive_http2(rest, turn) : receive_http1(rest, turn);
    if (taken == 0) break;
    rest.remove_prefix(taken);
    reader_.reset();
    parsed_bytes_ = 0;
    turn.progressed = true;
  }
  if (turn.finished) log_.spill(std::exchange(rest, {}));
  unread_.erase(0, unread_.size() - rest.size());
  if (unread_.empty() && unread_.capacity() > 1024) unread_.shrink_to_fit();
}

std::size_t Requests::receive_http1(std::string_view rest, Turn& turn) {
  auto& reader = reader_ ? *reader_ : reader_.emplace(settings_.limits);
  parsed_bytes_ += reader.read(rest.substr(parsed_bytes_));
  auto& request = reader.parts();
  if (reader.wants_more()) {
    // Even an interim reply comes after the record of any token.
    if (reader.state() == RequestReader::State::in_body &&
        std::exchange(request.expects_continue, false) && log_.pause(record_of(rest))) {
      turn.reply += status_line(100) + "\r\n";
    }
    return 0;
  }
  if (forwarded_) {
    const auto client = forwarded_client(request.forwarded_for, settings_.trusted_proxies);
    log_.set_forwarded_source(client ? std::optional(client->packed()) : std::nullopt);
  }
  const bool complete = reader.state() == RequestReader::State::complete;
  auto record = record_of(complete ? rest.substr(0, parsed_bytes_) : rest);
  record.unfinished = !complete;
  const bool stored = log_.write(record);
  if (stored && complete) put_response(turn.reply, request, inside_tls_, settings_.zones);
  if (stored && !complete) put_refusal(turn.reply, reader.refusal());
  turn.finished = !stored || !complete || !request.keep_alive || request.method == "CONNECT";
  turn.is_held = !turn.finished && request.target.starts_with(held_path);
  return record.raw.size();
}

std::size_t Requests::receive_http2(std::string_view rest, Turn& turn) {
  auto opening = unpack_http2(rest);
  unpacked_ = std::move(opening.text);
  if (!opening.has_request && rest.size() <= settings_.limits.header_bytes) return 0;
  if (log_.write(record_of(rest))) turn.reply += http2_refusal;
  unpacked_.clear();
  turn.finished = true;
  return rest.size();
}

Record Requests::record_of(std::string_view raw) const {
  const auto* request = reader_ ? &reader_->parts() : nullptr;
  const bool is_http = looks_like_http(raw) || (request != nullptr && !request->method.empty());
  const auto other = inside_tls_ ? RecordKind::tls : RecordKind::tcp;
  return {.kind = is_http ? RecordKind::http : other,
          .raw = raw,
          .unwrapped = request != nullptr && request->chunked ? request->body : unpacked_};
}

Record Requests::held() const { return record_of(unread_); }

std::size_t Requests::held_bytes() const {
  return unread_.size() + unpacked_.size() + (reader_ ? reader_->parts().body.size() : 0);
}

}  // namespace canary
