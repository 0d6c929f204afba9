#pragma once

#include "common/api/protocol.hpp"

// The bodies of the routes for API keys and for the server's signing key. Plain values, safe on
// any thread.
namespace canary::api {

// POST /v1/keys.
struct AddKeyRequest {
  std::string name;
  std::string role;
  std::string environment;
  CANARY_FIELDS(name, role, environment)
};

struct AddedKey {
  std::string name;
  std::string role;
  std::string key;
  CANARY_FIELDS(name, role, key)
};

// GET /v1/keys.
struct KeyList {
  std::vector<RawJson> keys;
  CANARY_FIELDS(keys)
};

// GET /v1/signing-key.
struct PublicSigningKey {
  std::string id;
  std::string pem;
  CANARY_FIELDS(id, pem)
};

}  // namespace canary::api
