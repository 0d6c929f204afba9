#include "launcher/client/client.hpp"

#include <thread>

#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "common/model/plan/plan.hpp"

namespace canary {

std::string ca_file_from_environment() {
  for (const char* name : {"CANARY_CA_FILE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (auto file = environment_variable(name)) return *file;
  }
  return "";
}

void require_same_protocol(const std::string& url, int status,
                           const std::optional<std::string>& protocol) {
  const auto ours = std::to_string(protocol_version);
  if (protocol && *protocol != ours) {
    throw ApiError(ApiError::wrong_server, "the server at " + url + " speaks protocol " +
                                               printable_ascii(*protocol, 20) +
                                               ", and this program speaks protocol " + ours +
                                               ".\nUpdate the client and the server together.");
  }
  if (!protocol && status / 100 == 2) {
    throw ApiError(ApiError::wrong_server,
                   url +
                       " did not answer as a correlator does: it names no protocol, and this "
                       "program speaks protocol " +
                       ours +
                       ".\nPoint CANARY_URL at the port of listen.api. If it is right, update the "
                       "client and the server together.");
  }
}

std::string Client::send(const std::string& method, const std::string& path, std::string_view body,
                         const std::string& content_type, Duration timeout) {
  // A server with no protocol number would act on a change before we could refuse its reply. A run
  // is spared the extra round trip, since one that is abandoned just ends as UNRESOLVED.
  if (method != "GET" && !path.starts_with("/v1/runs") && !has_seen_protocol_)
    call_with_protocol({.method = "GET", .url = access_.url + "/v1/key"}, timeout);
  return body_of(call_with_protocol(
      {.method = method, .url = access_.url + path, .content_type = content_type, .body = body},
      timeout));
}

HttpReply Client::call_with_protocol(HttpCall request, Duration timeout) {
  const std::string header(api::protocol_header);
  request.headers = {header + ": " + std::to_string(protocol_version)};
  auto reply = call(std::move(request), timeout);
  const auto protocol = reply.header(header);
  require_same_protocol(access_.url, reply.status, protocol);
  if (reply.status == ApiError::no_reply) throw unreachable(reply);
  has_seen_protocol_ |= protocol.has_value();
  return reply;
}

std::string Client::get_as_node(const std::string& path) {
  return body_of(call({.url = access_.url + path}, node_timeout));
}

std::string Client::send_shipment(std::string_view shipment) {
  return body_of(call({.method = "POST",
                       .url = access_.url + "/v1/journal",
                       .content_type = "application/octet-stream",
                       .body = shipment},
                      node_timeout));
}

HttpReply Client::call(HttpCall call, Duration timeout) {
  const auto deadline = boot_clock() + timeout;
  call.bearer = access_.key;
  call.timeout = std::chrono::ceil<std::chrono::milliseconds>(timeout);
  call.ca_file = access_.ca_file;
  call.verify_name = !access_.is_local;
  call.proxy = access_.proxy;
  call.stop = stop_;
  auto reply = http_.call(call);
  // A server that was too busy has not acted on the request, so any request can be sent again.
  while (reply.status == 503 && reply.retry_after > 0s && !stop_.stop_requested() &&
         boot_clock() + reply.retry_after < deadline) {
    std::this_thread::sleep_for(reply.retry_after);
    reply = http_.call(call);
  }
  return reply;
}

std::string Client::body_of(HttpReply reply) const {
  if (reply.status / 100 == 2) return std::move(reply.body);
  if (reply.status == ApiError::no_reply) throw unreachable(reply);
  if (const auto error = parse_json_as<api::ErrorReply>(reply.body); error && error->detail)
    throw ApiError(reply.status, *error->detail);
  throw ApiError(reply.status, access_.url + " answered HTTP " + std::to_string(reply.status) +
                                   ".\nCheck that it is a correlator's API.");
}

ApiError Client::unreachable(const HttpReply& reply) const {
  return {ApiError::no_reply,
          "cannot reach the server at " + access_.url + ": " + reply.error + ".\n" +
              (reply.is_certificate_error
                   ? "Name its authority with CANARY_CA_FILE, or correlator.ca_file. "
                     "Unset them if its certificate is now a public one."
                   : "Start `canary serve`, or check CANARY_URL or correlator.url.")};
}

ApiError Client::unreadable_reply(const JsonError& error) const {
  return {ApiError::wrong_server, access_.url +
                                      " did not answer as a correlator does: " + error.what() +
                                      ".\nPoint CANARY_URL at the port of listen.api."};
}

void retry_during_outage(const std::function<void()>& call) {
  std::optional<Duration> until;
  for (;;) {
    try {
      return call();
    } catch (const ApiError& error) {
      if (!until) until = boot_clock() + 60s;
      if (!error.is_transient() || boot_clock() > *until) throw;
    }
    std::this_thread::sleep_for(250ms);
  }
}

std::string query_parameter(const std::string& name, const std::string& value) {
  return value.empty() ? "" : "&" + name + "=" + url_escape(value);
}

}  // namespace canary
