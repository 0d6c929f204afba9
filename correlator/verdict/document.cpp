#include "correlator/policy/declaration.hpp"
#include "correlator/verdict/verdict.hpp"
#include "evidence/json_fields.hpp"

namespace canary {

CANARY_JSON_ENUM(Grade, grade_names)
CANARY_JSON_ENUM(Finding, finding_names)
CANARY_JSON_ENUM(Depth, depth_names)
CANARY_JSON_FIELDS(Hit, number, protocol, count, time, source, boxes)

namespace {

Json check_document(const CheckVerdict& check) {
  Json json{{"id", check.id},
            {"finding", check.finding},
            {"depth", check.deepest ? Json(check.deepest->protocol) : Json()},
            {"false_negative", check.false_negative},
            {"sightings", check.sightings},
            {"probe", check.probe ? Json(*check.probe) : Json()},
            {"saw", check.saw},
            {"required", check.required},
            {"covered", check.covered},
            {"effect", check.grade == Grade::partial ? Json() : Json(check.grade)}};
  if (!check.target.empty()) json["target"] = check.target;
  if (!check.path.empty()) json["path"] = check.path;
  if (check.unverified) json["unverified"] = true;
  if (check.tolerated > 0) json["tolerated"] = check.tolerated;
  if (!check.boxes.empty()) json["boxes"] = check.boxes;
  if (check.deepest) {
    json["source"] = check.deepest->source;
    json["time"] = format_time(check.deepest->time);
  }
  if (check.followed) json["followed"] = true;
  if (!check.stand_in.empty()) json["stand_in"] = check.stand_in;
  return json;
}

Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json gap_documents(const std::vector<Gap>& gaps) {
  auto documents = Json::array();
  for (const auto& gap : gaps) {
    Json json = gap;
    json["node"] = unless_empty(gap.node);
    json["from"] = format_time(gap.from);
    json["to"] = format_time(gap.to);
    documents.push_back(std::move(json));
  }
  return documents;
}

}  // namespace

Json to_document(const Plan& plan, const Verdict& verdict) {
  auto checks = Json::array();
  for (const auto& check : verdict.checks) checks.push_back(check_document(check));
  const Json policy{{"version", plan.policy.version}, {"sha256", plan.policy.sha256}};
  return {{"verdict", verdict.grade},
          {"reasons", verdict.reasons},
          {"checks", std::move(checks)},
          {"coverage",
           {{"complete", verdict.gaps.empty() && verdict.uncovered.empty()},
            {"gaps", gap_documents(verdict.gaps)},
            {"uncovered", gap_documents(verdict.uncovered)},
            {"vantage", verdict.through_proxy ? "proxy" : "correlator"}}},
          {"untested", verdict.untested},
          {"policy", plan.policy.version == 0 ? Json() : policy},
          {"runtime", unless_empty(plan.runtime)},
          {"network_mode", unless_empty(plan.network_mode)},
          {"approved_runtime", has_approved_runtime(plan)},
          {"observed", verdict.observed ? Json(*verdict.observed) : Json()},
          {"conflicts", verdict.conflicts},
          {"narrowed", !shortcuts_of(plan).empty()},
          {"standing", plan.standing}};
}

}  // namespace canary
