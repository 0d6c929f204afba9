#include "common/model/coverage/coverage.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"

namespace canary {
namespace {

template <typename Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

}  // namespace

void add_gap(Coverage& coverage, const Gap& gap, const std::string& check) {
  auto same = std::ranges::find_if(coverage.gaps, [&](const Gap& other) {
    return other.kind == gap.kind && other.node == gap.node && other.cause == gap.cause;
  });
  if (same == coverage.gaps.end()) same = coverage.gaps.insert(same, gap);
  same->from = std::min(same->from, gap.from);
  same->to = std::max(same->to, gap.to);
  for (const auto& endpoint : gap.endpoints) add_once(same->endpoints, endpoint);
  add_once(same->checks, check);
}

CANARY_JSON_OPEN_ENUM(Vantage, vantage_names, Vantage::same_host)
CANARY_JSON_OPEN_ENUM(Launcher, launcher_names, Launcher::absent)
CANARY_JSON_OPEN_ENUM(Gap::Kind, gap_kind_names, Gap::Kind::closed)
CANARY_JSON_FIELDS(Gap, kind, node, from, to, cause, endpoints, checks)
CANARY_JSON_FIELDS(BeforeLock, got_out, held)

void to_json(Json& json, const Coverage& coverage) {
  json = {{"gaps", coverage.gaps},
          {"vantage", coverage.vantage},
          {"launcher", coverage.launcher},
          {"ports", coverage.ports}};
  write_if_set(json, "twins_arrived", coverage.references_arrived);
  write_if_set(json, "cut_short", coverage.cut_short);
  write_if_set(json, "cancelled_by", coverage.cancelled_by);
  write_if_set(json, "skipped_settling", coverage.skipped_settling);
  if (coverage.watch) json["watch"] = *coverage.watch;
  if (coverage.lock) json["lock"] = *coverage.lock;
}

void from_json(const Json& json, Coverage& coverage) {
  if (json.value("through_proxy", false)) coverage.vantage = Vantage::proxy;  // format version 1
  CANARY_READ_FIELDS(json, coverage, gaps, vantage, launcher, ports, references_arrived, cut_short,
                     cancelled_by, skipped_settling, watch, lock)
}

}  // namespace canary
