#include "launcher/bundle/download.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/api/keys.hpp"
#include "common/base/crypto.hpp"

namespace canary {
namespace {

constexpr const char* tampering_advice =
    "\nNothing was kept. Export again, and look at what stands between here and the server.";

// Returns the bytes of the index.
std::string download_files(Client& client, const BundleRequest& request, BundleWriter& writer) {
  const auto path = "/v1/environments/" + url_escape(request.environment) + "/evidence";
  const auto fetch = [&](const std::string& query, const RawJson& after) {
    return client.post<api::EvidencePart>(path + query, to_json(api::EvidenceRequest{after}), 5min);
  };
  auto part =
      fetch("?since=" + url_escape(request.since) + "&until=" + url_escape(request.until), {});
  for (;;) {
    for (const auto& file : part.files) writer.add(file.path, from_base64(file.bytes).value_or(""));
    if (part.next.is_null()) return part.index.text + "\n";
    retry_during_outage([&] { part = fetch("", part.next); });
  }
}

// The server's clock decides what "30d" and the present are, so only absolute times are compared.
bool matches_request(const api::BundleIndex& index, const BundleRequest& request) {
  const auto start = parse_time(request.since);
  auto end = parse_time(request.until);
  if (end && request.until.find(':') == std::string::npos) *end += 24h - 1us;  // a whole day
  const auto now = parse_time(index.began_at).value();
  const bool is_end_relative = !end && !request.until.empty();
  return index.environment == request.environment && (!start || parse_time(index.since) == start) &&
         (is_end_relative || parse_time(index.until) == std::min(end.value_or(now), now));
}

}  // namespace

BundleVerification download_bundle(Client& client, const BundleRequest& request,
                                   BundleWriter& writer) {
  const auto key =
      PublicKey::from_pem(client.get<api::PublicSigningKey>("/v1/signing-key").pem).value();
  const auto index_bytes = download_files(client, request, writer);
  auto verification = verify_bundle(writer.directory(), key, index_bytes);
  if (!verification.is_valid()) {
    throw std::runtime_error("what arrived is not what the server signed. " +
                             verification.problems.front() + tampering_advice);
  }
  if (const auto& index = verification.index->value; !matches_request(index, request)) {
    throw std::runtime_error(fmt::format("the server answered for '{}' from {} to {}.{}",
                                         index.environment, index.since, index.until,
                                         tampering_advice));
  }
  writer.finish(index_bytes);
  return verification;
}

}  // namespace canary
