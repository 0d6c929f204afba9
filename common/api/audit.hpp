#pragma once

#include "common/api/protocol.hpp"

// The bodies of POST /v1/audit. Plain values, safe on any thread.
namespace canary::api {

// A signed link of the hash chain, to be kept outside the database.
struct Checkpoint {
  std::int64_t position = 0;
  std::string hash;
  std::string key;        // the id of the signing key
  std::string signature;  // in base64
  CANARY_FIELDS(position, hash, key, signature)
};

struct AuditRequest {
  std::vector<RawJson> checkpoints;  // as the user kept them; the server judges each
  CANARY_FIELDS(checkpoints)
};

struct AuditPage {
  std::vector<std::string> problems;
  std::int64_t sightings = 0;
  std::int64_t verdicts = 0;
  std::optional<Checkpoint> checkpoint;  // the last link that was read
  std::optional<std::string> next;

  void fields(JsonFields& json) {
    json.required("problems", problems);
    CANARY_MEMBERS(json, sightings, verdicts, checkpoint, next);
  }
};

}  // namespace canary::api
