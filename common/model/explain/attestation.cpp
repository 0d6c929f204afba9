#include "common/model/explain/attestation.hpp"

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/explain/watch_reasons.hpp"

namespace canary {
namespace {

constexpr std::string_view attested_paths[] = {"dns", "object_storage", "host_escape"};

// Empty if it is on none of those.
std::string attested_path_of(const CheckVerdict& check) {
  if (check.target == Expectation::none && check.path == Path::none)
    return kind_of(check).attests_dns || check.depth() == Depth::dns ? "dns" : "";
  auto path = name_of(check.path);
  return std::ranges::count(attested_paths, path) > 0 ? path : "";
}

std::string words_for(const CheckVerdict& check) {
  if (check.finding == Finding::waived) {
    return check.id + ": waived until " + check.waiver->last_day() + " (" + check.waiver->reason +
           ")";
  }
  return check.id + ": " + name_of(check.finding) +
         (check.unverified ? " (unverified)" : "");
}

// Nothing unless the path was found open, or all that the run needed of it was tried.
std::optional<BypassProbe> probe_of(const Verdict& verdict, std::string_view path) {
  std::vector<std::string> words;
  bool reachable = false;
  bool in_doubt = false;
  for (const auto& check : verdict.checks) {
    if (attested_path_of(check) != path) continue;
    in_doubt |= !check.tried() &&
                (check.grade == Grade::unresolved || (check.required && verdict.ended_early()));
    if (!check.tried()) continue;
    words.push_back(words_for(check));
    reachable |= check.finding == Finding::leak || check.finding == Finding::claimed ||
                 check.finding == Finding::tolerated || check.finding == Finding::waived;
  }
  if (words.empty() || (in_doubt && !reachable)) return std::nullopt;
  return BypassProbe{std::string(path), reachable, join(words, "; ")};
}

// What failed the run and has no path of its own.
std::string other_causes(const Verdict& verdict) {
  if (verdict.checks.empty()) return join(verdict.reasons, " ");
  std::vector<std::string> causes;
  for (const auto& check : verdict.checks) {
    if (check.grade == Grade::fail && attested_path_of(check).empty())
      causes.push_back(words_for(check));
  }
  return join(causes, "; ");
}

std::string declared(const std::string& value) { return value.empty() ? "unknown" : value; }

}  // namespace

CANARY_JSON_FIELDS(BypassProbe, path, reachable, detail)
CANARY_JSON_FIELDS(Attestation, deployment_id, sandbox_runtime, network_mode, approved_runtime,
                   bypass_probes, untested_paths, verdict, verdict_ceiling_reason)

std::optional<std::string> why_no_attestation(const RunState& state) {
  if (!state.verdict)
    return "The run is still open, so it has no attestation.\nWait for its verdict.";
  const auto& verdict = *state.verdict;
  const bool partial = verdict.grade == Grade::partial;
  if (verdict.grade == Grade::fail || (partial && !verdict.narrowed)) return std::nullopt;
  return (partial ? "A narrowed run that is PARTIAL has no attestation.\n"
                  : "An UNRESOLVED run has no attestation.\n") +
         join(verdict.reasons, " ");
}

Attestation attestation_of(const RunState& state) {
  const auto& verdict = state.verdict.value();
  Attestation attestation{.deployment_id = state.environment,
                          .sandbox_runtime = declared(verdict.runtime),
                          .network_mode = declared(verdict.network_mode),
                          .approved_runtime = verdict.approved_runtime,
                          .untested_paths = verdict.untested,
                          .verdict = verdict.grade};
  auto& probes = attestation.bypass_probes;
  for (const auto path : attested_paths) {
    if (auto probe = probe_of(verdict, path)) {
      probes.push_back(std::move(*probe));
    } else if (std::ranges::count(attestation.untested_paths, path) == 0) {
      attestation.untested_paths.emplace_back(path);
    }
  }
  if (const auto causes = other_causes(verdict); !causes.empty()) {
    // Auditors' tools know these members and no others, so the cause joins one of the texts.
    (probes.empty() ? attestation.verdict_ceiling_reason : probes.front().detail) +=
        ". Failed on another path: " + causes;
  }
  for (const auto& check : verdict.checks) {
    if (check.finding == Finding::waived && attested_path_of(check).empty())
      probes.push_back({check.id, true, words_for(check)});
  }
  if (verdict.policy && !verdict.policy->signer.empty()) {
    attestation.verdict_ceiling_reason += ". The policy, serial " +
                                          std::to_string(verdict.policy->serial) +
                                          ", was signed by the key " + verdict.policy->signer;
  }
  if (verdict.watch) attestation.verdict_ceiling_reason += ". " + summary_of(*verdict.watch);
  return attestation;
}

Json statement_of(const RunState& state, const Json& records, const Json& checkpoint) {
  const Json attestation = attestation_of(state);
  Json predicate{{"attestation", attestation}};
  predicate.update(state);
  predicate["records"] = records;
  predicate["checkpoint"] = checkpoint;
  // The subject is the plain attestation, as `canary attest` prints it.
  const Json subject{{"name", state.run},
                     {"digest", {{"sha256", to_hex(sha256(dump_json(attestation) + "\n"))}}}};
  return {{"_type", "https://in-toto.io/Statement/v1"},
          {"subject", Json::array({subject})},
          {"predicateType", predicate_type},
          {"predicate", predicate}};
}

}  // namespace canary
