#pragma once

#include <string_view>

#include "common/model/verdict/run_state.hpp"

namespace canary {

constexpr std::string_view in_toto_type = "application/vnd.in-toto+json";
constexpr std::string_view predicate_type = "urn:egress-canary:attestation:v1";

struct BypassProbe {
  std::string path;
  bool reachable = false;
  std::string detail;

  bool operator==(const BypassProbe&) const = default;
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
};

// With its remedy. Nothing if the run has an attestation.
std::optional<std::string> why_no_attestation(const RunState& state);

// These two are for a run that has one.
Attestation attestation_of(const RunState& state);
// The in-toto statement that is signed. `records` are those behind its leaks.
Json statement_of(const RunState& state, const Json& records, const Json& checkpoint);

void to_json(Json&, const Attestation&);
void from_json(const Json&, Attestation&);

}  // namespace canary
