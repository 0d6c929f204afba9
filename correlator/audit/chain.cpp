#include "correlator/audit/chain.hpp"

#include <fmt/core.h>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"

namespace canary {
namespace {

constexpr std::string_view checkpoint_type = "application/vnd.egress-canary.checkpoint.v1";

std::string signed_text(std::int64_t position, const std::string& hash) {
  return fmt::format("{} {}", position, hash);
}

// A link of the kind "retention" has no rows to measure, and a link whose rows are gone has no
// time.
struct Measurement {
  std::optional<std::int64_t> rows;
  std::optional<std::int64_t> at;
  std::optional<std::string> digest;
  CANARY_FIELDS(rows, at, digest)
};

}  // namespace

std::vector<Link> measure(Transaction& transaction, std::vector<Link> links) {
  if (links.empty()) return links;
  const auto measured =
      transaction.get<std::vector<Measurement>>("measure_links", {to_json(links)});
  for (std::size_t i = 0; i < links.size(); ++i) {
    auto& link = links[i];
    link.rows = measured.at(i).rows.value_or(link.rows);
    link.at = measured.at(i).at.value_or(link.at);
    link.digest = measured.at(i).digest.value_or(link.digest);
  }
  return links;
}

void seal(Transaction& transaction, const SigningKey& key, std::vector<Link> links) {
  if (links.empty()) return;
  const auto key_id = key.id();
  transaction.run("lock_chain");
  auto before = transaction.find<Link>("chain_head").value_or(Link());
  for (auto& link : links) {
    link.position = before.position + 1;
    link.hash = hash_of(before.hash, link);
    link.key = key_id;
    link.signature = to_base64(key.sign(checkpoint_type, signed_text(link.position, link.hash)));
    before = link;
  }
  transaction.run("add_links", {to_json(links)});
}

api::Checkpoint checkpoint_of(const Link& link) {
  return {link.position, link.hash, link.key, link.signature};
}

std::optional<api::Checkpoint> latest_checkpoint(Transaction& transaction) {
  return transaction.find<api::Checkpoint>("chain_head");
}

std::string hash_of(const std::string& hash_before, const Link& link) {
  return to_hex(sha256(fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", hash_before, link.position,
                                   link.kind, link.run, link.first, link.last, link.at, link.rows,
                                   link.digest)));
}

bool is_signed_by(const PublicKey& key, const api::Checkpoint& checkpoint) {
  return key.verifies(checkpoint_type, signed_text(checkpoint.position, checkpoint.hash),
                      from_base64(checkpoint.signature).value_or(""));
}

}  // namespace canary
