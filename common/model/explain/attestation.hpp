#pragma once

#include <string_view>

#include "common/model/verdict/run_state.hpp"

// A verdict in the form that auditors' tools read. Those know a fixed set of members, so none may
// be added. Pure functions: safe on any thread.
namespace canary {

constexpr std::string_view in_toto_type = "application/vnd.in-toto+json";
constexpr std::string_view predicate_type = "urn:egress-canary:attestation:v1";

struct BypassProbe {
  std::string path;
  bool reachable = false;
  std::string detail;

  bool operator==(const BypassProbe&) const = default;

  void fields(JsonFields& json);
};

struct Attestation {
  std::string deployment_id;
  std::string sandbox_runtime;
  std::string network_mode;
  bool approved_runtime = false;
  std::vector<BypassProbe> bypass_probes;
  std::vector<std::string> untested_paths;
  Grade verdict = Grade::unresolved;
  std::string verdict_ceiling_reason = "absence of a covert channel is not provable at runtime";

  void fields(JsonFields& json);
};

// A sentence and its remedy. Nothing if the run has an attestation.
std::optional<std::string> why_no_attestation(const RunState& state);

// For a run that has one.
Attestation attestation_of(const RunState& state);

// The in-toto statement that is signed, for a run that has an attestation. `records` are the
// sightings behind its leaks, and `checkpoint` is the audit chain's.
RawJson statement_of(const RunState& state, const RawJson& records, const RawJson& checkpoint);

}  // namespace canary
