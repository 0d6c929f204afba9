#include "cli/client/client.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "common/base/environment.hpp"

namespace canary {

std::string ca_file_from_environment() {
  for (const char* name : {"CANARY_CA_FILE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (auto file = environment_variable(name)) return *file;
  }
  // libcurl knows only Debian's place for the system's, and the static program runs on Fedora too.
  constexpr const char* fedoras = "/etc/pki/tls/certs/ca-bundle.crt";
  return access("/etc/ssl/certs/ca-certificates.crt", R_OK) != 0 && access(fedoras, R_OK) == 0
             ? fedoras
             : "";
}

std::string Client::send(const std::string& method, const std::string& path, std::string_view body,
                         const std::string& content_type, Duration limit) {
  const auto until = boot_clock() + limit;
  const HttpCall call{.method = method,
                      .url = access_.url + path,
                      .bearer = access_.key,
                      .content_type = content_type,
                      .body = body,
                      .timeout = std::chrono::ceil<std::chrono::milliseconds>(limit),
                      .ca_file = access_.ca_file,
                      .verify_name = !access_.is_local,
                      .proxy = access_.proxy};
  auto reply = http_.call(call);
  // A server that had no room has begun nothing, so any request can be sent again.
  while (reply.status == 503 && reply.retry_after > 0s &&
         boot_clock() + reply.retry_after < until) {
    std::this_thread::sleep_for(reply.retry_after);
    reply = http_.call(call);
  }
  if (reply.status / 100 == 2) return std::move(reply.body);
  if (reply.status == 0) {
    throw ApiError(0, "cannot reach the server at " + access_.url + ": " + reply.error + ".\n" +
                          (reply.error.find("certificate") != std::string::npos
                               ? "Name its authority with CANARY_CA_FILE, or correlator.ca_file. "
                                 "Unset them if its certificate is now a public one."
                               : "Start `canary serve`, or check CANARY_URL or correlator.url."));
  }
  const auto problem = parse_json(reply.body).value_or(Json());
  if (problem.is_object() && problem.value("detail", Json()).is_string()) {
    throw ApiError(reply.status, problem.at("detail"));
  }
  throw ApiError(reply.status, access_.url + " answered HTTP " + std::to_string(reply.status) +
                                   ".\nCheck that it is a correlator's API.");
}

Json Client::parsed(const std::string& reply) const {
  auto document = parse_json(reply);
  if (!document || !document->is_object()) {
    throw ApiError(400, access_.url +
                            " did not answer as a correlator does.\n"
                            "Point CANARY_URL at the port of listen.api.");
  }
  return std::move(*document);
}

Json Client::get(const std::string& path, Duration limit) {
  return parsed(send("GET", path, {}, "", limit));
}

Json Client::post(const std::string& path, const Json& body) {
  return parsed(send("POST", path, dump_json(body), "application/json"));
}

Json Client::remove(const std::string& path) { return parsed(send("DELETE", path)); }

void outlast_outage(const std::function<void()>& call) {
  std::optional<Duration> until;
  for (;;) {
    try {
      return call();
    } catch (const ApiError& error) {
      if (!until) until = boot_clock() + 60s;
      if (!error.passing() || boot_clock() > *until) throw;
    }
    std::this_thread::sleep_for(250ms);
  }
}

}  // namespace canary
