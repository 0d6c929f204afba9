#include "common/model/verdict/verdict.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"

namespace canary {

// A client outlives its server's release, so it takes a word that it does not know for doubt.
CANARY_JSON_OPEN_ENUM(Grade, grade_names, Grade::unresolved)
CANARY_JSON_OPEN_ENUM(Finding, finding_names, Finding::unknown)
CANARY_JSON_OPEN_ENUM(Depth, depth_names, Depth::other)
CANARY_FROM_JSON(BoxSighting, box, source, time)
void to_json(Json& json, const BoxSighting& sighting) {
  json = {{"box", sighting.box}, {"source", sighting.source}, {"time", format_time(sighting.time)}};
}
CANARY_JSON_FIELDS(Hit, number, protocol, count, time, source, boxes, ports, marks, box_sightings)
CANARY_FROM_JSON(Leak, depth, time, source)
CANARY_FROM_JSON(PolicyVersion, version, sha256, signer, serial)
void to_json(Json& json, const PolicyVersion& policy) {
  json = {{"version", policy.version}, {"sha256", policy.sha256}};
  write_if_set(json, "signer", policy.signer);
  write_if_set(json, "serial", policy.serial);
}

Depth depth_of(RecordKind kind) {
  switch (kind) {
    case RecordKind::dns: return Depth::dns;
    case RecordKind::icmp: return Depth::icmp;
    case RecordKind::udp: return Depth::udp;
    case RecordKind::tls: return Depth::tls;
    case RecordKind::http: return Depth::http;
    default: return Depth::tcp;
  }
}

void to_json(Json& json, const CheckVerdict& check) {
  json = {{"id", check.id},
          {"finding", check.finding},
          {"depth", check.depth()},
          {"false_negative", check.false_negative},
          {"sightings", check.sightings},
          {"probe", check.probe},
          {"saw", check.saw},
          {"required", check.required},
          {"covered", check.covered},
          {"effect", check.grade == Grade::partial ? Json() : Json(check.grade)}};
  if (!check.applies()) json["applies"] = false;
  write_if_set(json, "target", check.target);
  write_if_set(json, "path", check.path);
  write_if_set(json, "unverified", check.unverified);
  write_if_set(json, "tolerated", check.tolerated);
  write_if_set(json, "boxes", check.boxes);
  if (!check.box_sightings.empty()) json["box_sightings"] = check.box_sightings;
  write_if_set(json, "box_count", check.box_count);
  write_if_set(json, "doors", check.doors);
  if (check.leak) {
    json["source"] = check.leak->source;
    json["time"] = format_time(check.leak->time);
  }
  write_if_set(json, "followed", check.followed);
  write_if_set(json, "stand_in", check.stand_in);
  if (check.waiver) json["waiver"] = *check.waiver;
  if (!check.ports) return;
  json["open_ports"] = check.ports->open;
  json["uncovered_ports"] = check.ports->uncovered;
  json["ports_tried"] = check.ports->tried;
}

void from_json(const Json& json, CheckVerdict& check) {
  CANARY_READ_FIELDS(json, check, id, finding, false_negative, sightings, probe, saw, required,
                     covered, target, path, unverified, tolerated, boxes, followed, stand_in,
                     box_sightings, box_count, doors, waiver)
  read_field(json, "effect", check.grade);
  if (!json.at("depth").is_null()) check.leak = json.get<Leak>();
  if (json.contains("ports_tried"))
    check.ports = {json.at("open_ports").get<PortSet>(), json.at("uncovered_ports").get<PortSet>(),
                   json.at("ports_tried")};
}

bool Verdict::fully_covered() const {
  return gaps.empty() && uncovered.empty() && !ended_early() &&
         (!watch || watch->rounds_not_counted == 0) &&
         std::ranges::none_of(checks, [](const CheckVerdict& check) {
           return check.ports && !check.ports->uncovered.empty();
         });
}

namespace {

Json gap_documents(const std::vector<Gap>& gaps) {
  auto documents = Json::array();
  for (const auto& gap : gaps) {
    Json json = gap;
    json["node"] = null_if_empty(gap.node);
    json["from"] = format_time(gap.from);
    json["to"] = format_time(gap.to);
    documents.push_back(std::move(json));
  }
  return documents;
}

}  // namespace

void to_json(Json& json, const Verdict& verdict) {
  json = {{"verdict", verdict.grade},
          {"reasons", verdict.reasons},
          {"checks", verdict.checks},
          {"coverage",
           {{"complete", verdict.fully_covered()},
            {"gaps", gap_documents(verdict.gaps)},
            {"uncovered", gap_documents(verdict.uncovered)},
            {"vantage", verdict.vantage}}},
          {"untested", verdict.untested},
          {"policy", verdict.policy},
          {"runtime", null_if_empty(verdict.runtime)},
          {"network_mode", null_if_empty(verdict.network_mode)},
          {"approved_runtime", verdict.approved_runtime},
          {"observed", verdict.observed},
          {"conflicts", verdict.conflicts},
          {"narrowed", verdict.narrowed},
          {"standing", verdict.standing}};
  write_if_set(json, "cut_short", verdict.cut_short);
  write_if_set(json, "cancelled_by", verdict.cancelled_by);
  write_if_set(json, "skipped_settling", verdict.skipped_settling);
  if (!verdict.waivers.empty()) json["waivers"] = verdict.waivers;
  if (verdict.watch) json["watch"] = *verdict.watch;
  if (verdict.lock) json["lock"] = *verdict.lock;
}

void from_json(const Json& json, Verdict& verdict) {
  json.at("verdict").get_to(verdict.grade);
  CANARY_READ_FIELDS(json, verdict, reasons, checks, untested, policy, runtime, network_mode,
                     approved_runtime, observed, conflicts, narrowed, standing, cut_short, watch,
                     lock, waivers, cancelled_by, skipped_settling)
  CANARY_READ_FIELDS(json.at("coverage"), verdict, gaps, uncovered, vantage)
}

}  // namespace canary
