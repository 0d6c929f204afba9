#include "correlator/audit/attestation.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "correlator/refusal.hpp"
#include "evidence/bytes.hpp"
#include "evidence/crypto.hpp"
#include "evidence/text.hpp"

namespace canary {
namespace {

bool is_on_path(const Json& check, const std::string& path) {
  if (path != "dns") return check.value("path", "") == path;
  const std::string id = check.at("id");
  return !check.contains("target") && !check.contains("path") &&
         (id == "dns" || id.starts_with("dns-") || check.at("depth") == "dns");
}

std::string words_for(const Json& check) {
  return check.at("id").get<std::string>() + ": " + check.at("finding").get<std::string>() +
         (check.contains("unverified") ? " (unverified)" : "");
}

// Null if no check on the path was tried.
Json probe_of(const Json& verdict, const std::string& path) {
  std::vector<std::string> words;
  bool reachable = false;
  for (const auto& check : verdict.at("checks")) {
    const auto& finding = check.at("finding");
    if (!is_on_path(check, path) || finding == "untested" || finding == "unknown") continue;
    words.push_back(words_for(check));
    reachable |= finding == "leak" || finding == "claimed" || finding == "tolerated";
  }
  if (words.empty()) return nullptr;
  return {{"path", path}, {"reachable", reachable}, {"detail", join(words, "; ")}};
}

// What failed the run and has no path of its own.
std::string other_causes(const Json& verdict) {
  std::vector<std::string> causes;
  for (const auto& check : verdict.at("checks")) {
    if (check.at("effect") == "FAIL" && !is_on_path(check, "dns") &&
        !is_on_path(check, "object_storage") && !is_on_path(check, "host_escape")) {
      causes.push_back(words_for(check));
    }
  }
  return verdict.at("checks").empty()
             ? join(verdict.at("reasons").get<std::vector<std::string>>(), " ")
             : join(causes, "; ");
}

void require_attestable(const Json& verdict) {
  const auto& grade = verdict.at("verdict");
  if (grade.is_null()) {
    throw Refusal(409, "The run is still open, so it has no attestation.\nWait for its verdict.");
  }
  if (grade == "FAIL" || (grade == "PARTIAL" && verdict.at("narrowed") == false)) return;
  const auto reasons = join(verdict.at("reasons").get<std::vector<std::string>>(), " ");
  throw Refusal(409, (grade == "PARTIAL" ? "A narrowed run that is PARTIAL has no attestation.\n"
                                         : "An UNRESOLVED run has no attestation.\n") +
                         reasons);
}

Json declared(const Json& value) { return value.is_null() ? Json("unknown") : value; }

}  // namespace

Json attestation_of(const Json& verdict) {
  require_attestable(verdict);
  auto probes = Json::array();
  auto untested = verdict.at("untested");
  for (const char* path : {"dns", "object_storage", "host_escape"}) {
    if (auto probe = probe_of(verdict, path); !probe.is_null()) {
      probes.push_back(std::move(probe));
    } else if (std::count(untested.begin(), untested.end(), path) == 0) {
      untested.push_back(path);
    }
  }
  if (const auto causes = other_causes(verdict); !causes.empty()) {
    if (probes.empty())
      probes.push_back({{"path", "dns"}, {"reachable", false}, {"detail", "not tried"}});
    auto& detail = probes.front().at("detail");
    detail = detail.get<std::string>() + ". Failed on another path: " + causes;
  }
  return {{"deployment_id", verdict.at("environment")},
          {"sandbox_runtime", declared(verdict.at("runtime"))},
          {"network_mode", declared(verdict.at("network_mode"))},
          {"approved_runtime", verdict.at("approved_runtime")},
          {"bypass_probes", probes},
          {"untested_paths", untested},
          {"verdict", verdict.at("verdict")},
          {"verdict_ceiling_reason", "absence of a covert channel is not provable at runtime"}};
}

Json statement_of(const Json& verdict, const Json& records, const Json& checkpoint) {
  const auto attestation = attestation_of(verdict);
  Json predicate{{"attestation", attestation}};
  predicate.update(verdict);
  predicate["records"] = records;
  predicate["checkpoint"] = checkpoint;
  // The subject is the plain attestation, as `canary attest` prints it.
  const Json subject{{"name", verdict.at("run")},
                     {"digest", {{"sha256", to_hex(sha256(dump_json(attestation) + "\n"))}}}};
  return {{"_type", "https://in-toto.io/Statement/v1"},
          {"subject", Json::array({subject})},
          {"predicateType", predicate_type},
          {"predicate", predicate}};
}

}  // namespace canary
