#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/api/audit.hpp"
#include "common/evidence/signing.hpp"
#include "correlator/store/database.hpp"

// Attributed sightings and verdicts are sealed into one hash chain, by the transaction that stores
// them and on its thread. Each link is signed, so any link can be kept elsewhere as a checkpoint.
namespace canary {

struct Link {
  // "sightings": the attributed ones with ids from `first` to `last`.
  // "verdict": revision `first` of `run`.
  // "retention": sightings that were stored before `at` may be gone.
  // It is text, so that an audit can report a link whose kind was tampered with.
  std::string kind;
  std::string run;
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t at = 0;  // when its rows were stored, in microseconds
  std::int64_t rows = 0;
  std::string digest;  // of those rows
  std::int64_t position = 0;
  std::string hash;  // of the link before, and of all the above
  std::string key;
  std::string signature;  // in base64
  CANARY_FIELDS(kind, run, first, last, at, rows, digest, position, hash, key, signature)
};

// The links with `at`, `rows` and `digest` as their rows stand now.
std::vector<Link> measure(Transaction& transaction, std::vector<Link> links);

// Appends links, giving them their last four members. Other transactions that seal then wait for
// this one, so take no new lock afterwards.
void seal(Transaction& transaction, const SigningKey& key, std::vector<Link> links);

api::Checkpoint checkpoint_of(const Link& link);
// The end of the chain; nothing while it is empty.
std::optional<api::Checkpoint> latest_checkpoint(Transaction& transaction);

std::string hash_of(const std::string& hash_before, const Link& link);
bool is_signed_by(const PublicKey& key, const api::Checkpoint& checkpoint);

}  // namespace canary
