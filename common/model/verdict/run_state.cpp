#include "common/model/verdict/run_state.hpp"

#include "common/base/json_fields.hpp"

namespace canary {

CANARY_FROM_JSON(Revision, revision, verdict, decided_at, reasons)
CANARY_FROM_JSON(LateHit, check, protocol, sightings, time, source)

CANARY_JSON_FIELDS(OpenLeak, check, reason, fix)

void to_json(Json& json, const Revision& revision) {
  json = {{"revision", revision.revision},
          {"verdict", revision.verdict},
          {"decided_at", format_time(revision.decided_at)},
          {"reasons", revision.reasons}};
}

void to_json(Json& json, const LateHit& late) {
  json = {{"check", null_if_empty(late.check)},
          {"protocol", late.protocol},
          {"sightings", late.sightings},
          {"time", format_time(late.time)},
          {"source", late.source}};
}

void to_json(Json& json, const RunState& state) {
  json = {{"run", state.run}, {"environment", state.environment}};
  auto verdict = state.verdict ? Json(*state.verdict)
                               : Json{{"verdict", nullptr},
                                      {"reasons", Json::array({still_open})},
                                      {"checks", Json::array()},
                                      {"coverage", {{"complete", false}, {"gaps", Json::array()}}},
                                      {"untested", Json::array()}};
  for (const auto& member : verdict.items()) json[member.key()] = std::move(member.value());
  json.update({{"revision", state.revision},
               {"opened_at", format_time(state.opened_at)},
               {"window_end", format_time(state.window_end)},
               {"decided_at", state.decided_at ? Json(format_time(*state.decided_at)) : Json()},
               {"labels", state.labels},
               {"revisions", state.revisions},
               {"late", state.late}});
  if (!state.verdict) json["leaks_so_far"] = state.leaks_so_far;
}

void from_json(const Json& json, RunState& state) {
  CANARY_READ_FIELDS(json, state, run, environment, revision, opened_at, window_end, decided_at,
                     labels, revisions, late, leaks_so_far)
  if (!json.at("verdict").is_null()) state.verdict = json.get<Verdict>();
}

}  // namespace canary
