#pragma once

#include "common/api/protocol.hpp"

// The bodies of the routes under /v1/environments: environments and their policies. Plain values,
// safe on any thread.
namespace canary::api {

struct Environment {
  std::string name;
  std::int64_t open_incidents = 0;
  std::optional<std::string> warning;  // why its policy excuses nothing
  CANARY_FIELDS(name, open_incidents, warning)
};

// GET /v1/environments.
struct EnvironmentList {
  std::vector<Verbatim<Environment>> environments;
  CANARY_FIELDS(environments)
};

// GET /v1/environments/NAME/host.
struct StandingHost {
  std::string environment;
  std::string host;
  CANARY_FIELDS(environment, host)
};

// The reply to POST /v1/environments/NAME/rotate.
struct Rotation {
  std::string environment;
  bool rotated = true;
  CANARY_FIELDS(environment, rotated)
};

// GET /v1/environments/NAME/policy.
struct PolicyVersion {
  std::string environment;
  int version = 0;
  std::string sha256;
  std::string created_at;
  std::optional<std::string> signer;
  std::optional<std::int64_t> serial;
  std::optional<std::string> signature;  // in base64
  std::string text;
  CANARY_FIELDS(environment, version, sha256, created_at, signer, serial, signature, text)
};

// The reply to a PUT there.
struct PolicyUpdate : PolicyVersion {
  bool changed = false;
  std::vector<std::string> warnings;

  void fields(JsonFields& json) {
    PolicyVersion::fields(json);
    CANARY_MEMBERS(json, changed, warnings);
  }
};

}  // namespace canary::api
