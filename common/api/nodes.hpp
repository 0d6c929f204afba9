#pragma once

#include "common/api/protocol.hpp"
#include "common/evidence/announcement.hpp"

// The bodies of the routes for listener nodes, their ACME challenges and the server's status.
// Plain values, safe on any thread.
namespace canary::api {

// The reply to POST /v1/nodes.
struct AddedNode {
  std::string name;
  std::string key;
  CANARY_FIELDS(name, key)
};

struct Node {
  std::string name;
  std::string state;  // new, up, silent, stopped or retired
  std::optional<std::string> trouble;
  std::optional<double> lag_seconds;
  std::int64_t backlog_bytes = 0;
  std::optional<double> clock_offset_seconds;
  std::optional<Time> certificate_expires_at;

  void fields(JsonFields& json) {
    CANARY_MEMBERS(json, name, state, trouble, lag_seconds, backlog_bytes, clock_offset_seconds);
    json.time("certificate_expires_at", certificate_expires_at);
  }
};

// Whether the correlator's controls reach one endpoint.
struct ControlStatus {
  Endpoint endpoint;
  bool arriving = false;
  bool served = false;

  void fields(JsonFields& json) {
    endpoint.fields(json);
    CANARY_MEMBERS(json, arriving, served);
  }
};

// GET /v1/nodes.
struct NodeList {
  std::vector<Verbatim<Node>> nodes;
  std::vector<Verbatim<ControlStatus>> controls;
  CANARY_FIELDS(nodes, controls)
};

struct ClockStep {
  std::string at;
  double seconds = 0;
  CANARY_FIELDS(at, seconds)
};

// GET /v1/status.
struct ServerStatus {
  Time time;
  int schema_version = 0;
  std::int64_t database_bytes = 0;
  std::int64_t runs_open = 0;
  std::int64_t environments_overdue = 0;
  std::int64_t alerts_pending = 0;
  std::vector<ClockStep> clock_steps;
  std::int64_t verdicts_overdue = 0;
  std::optional<std::string> database_fault;  // why it cannot be written, and then the remedy

  void fields(JsonFields& json) {
    json.time("time", time);
    CANARY_MEMBERS(json, schema_version, database_bytes, runs_open, environments_overdue,
                   alerts_pending, clock_steps, verdicts_overdue, database_fault);
  }
};

// POST /v1/acme/present and /cleanup.
struct ChallengeRequest {
  std::string name;
  std::string value;
  CANARY_FIELDS(name, value)
};

struct ChallengeState {
  std::string name;
  std::vector<std::string> waiting_for;  // the nodes that do not serve the value yet
  CANARY_FIELDS(name, waiting_for)
};

}  // namespace canary::api
