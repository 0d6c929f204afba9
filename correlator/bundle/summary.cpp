#include "correlator/bundle/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/explain/attestation.hpp"
#include "correlator/runs/standing.hpp"

namespace canary {
namespace {

// A whole note fits in any script, with who wrote it.
constexpr std::size_t max_note_bytes = 2200;
// Once the histories have taken this, an incident shows only its last few events.
constexpr std::size_t max_history_bytes = 200'000;
constexpr std::size_t events_always_shown = 2;
constexpr auto longest_by_day = 62 * 24h;

std::string clipped(std::string_view text, std::size_t most = Listing::max_cell_bytes) {
  auto kept = scrub_tokens(text);
  if (kept.size() <= most) return kept;
  while (most > 0 && (static_cast<unsigned char>(kept[most]) & 0xc0U) == 0x80U) --most;
  return kept.substr(0, most) + "…";
}

std::string shown_time(const std::string& rfc3339) {
  const auto time = parse_time(rfc3339);
  return time ? plain_time(*time) : "an unknown time";
}

std::vector<std::string> flags_of(const RunState& state) {
  std::vector<std::string> flags;
  const auto flag = [&](bool applies, const char* words) {
    if (applies) flags.emplace_back(words);
  };
  flag(!state.leaks_so_far.empty(), "leaking");
  flag(!state.late.empty(), "late sightings");
  if (!state.verdict) return flags;
  const auto& verdict = *state.verdict;
  flag(verdict.standing, "standing");
  flag(verdict.narrowed && !verdict.standing, "narrowed");
  flag(!verdict.cancelled_by.empty(), "cancelled");
  flag(verdict.watch.has_value(), "watch");
  flag(state.revision > 1, "revised");
  flag(std::ranges::count(verdict.checks, Finding::waived, &CheckVerdict::finding) > 0,
       "waived leak");
  flag(std::ranges::count(verdict.checks, Finding::tolerated, &CheckVerdict::finding) > 0,
       "tolerated DNS");
  return flags;
}

std::string reason_of(const RunState& state) {
  if (!state.leaks_so_far.empty())
    return state.leaks_so_far.front().check + ": " + state.leaks_so_far.front().reason;
  if (!state.verdict) return std::string(still_open);
  return state.verdict->reasons.empty() ? "" : state.verdict->reasons.front();
}

std::string labels_of(const RunState& state) {
  std::vector<std::string> labels;
  for (const auto& [key, value] : state.labels) labels.push_back(key + "=" + value);
  return join(labels, "\n");
}

// A way that a verdict does not list as untested may be one that its release did not know, so a
// check must stand for it too.
bool stands_for(const CheckVerdict& check, std::string_view way) {
  const auto name = identify(check.id, check.target, check.path);
  return way == name.kind->way || way == name_of(check.path) || (way == ipv6_way && name.ipv6) ||
         (way == other_ports_way && check.ports);
}

bool is_way(const std::string& name) { return std::ranges::count(ways_out(), name) > 0; }

// Null if there is no room for it.
Counts* findings_of(Summary& summary, const std::string& check) {
  if (summary.findings.size() < Summary::max_checks || summary.findings.contains(check))
    return &summary.findings[check];
  summary.has_more_checks = true;
  return nullptr;
}

bool has_got_out(const CheckVerdict& check) {
  const auto finding = check.finding;
  return finding == Finding::leak ||
         (!check.unverified && (finding == Finding::claimed || finding == Finding::waived ||
                                finding == Finding::tolerated));
}

void add_checks(Summary& summary, const Verdict& verdict) {
  std::vector<std::string_view> ways;
  for (const auto way : ways_out()) {
    if (std::ranges::count(verdict.untested, way) == 0) ways.push_back(way);
  }
  for (const auto& check : verdict.checks) {
    auto* findings = findings_of(summary, check.id);
    const bool unasked = is_unasked_mediator(check);
    const auto finding = unasked ? "mediator not reached" : name_of(check.finding);
    if (findings != nullptr) ++(*findings)[finding + (check.unverified ? " (unverified)" : "")];
    if (findings != nullptr && !unasked && has_got_out(check)) summary.got_out.insert(check.id);
    if (!check.tried() || unasked) continue;
    if (findings != nullptr) summary.tested.insert(check.id);
    summary.tested_kinds.emplace(kind_of(check).id);
    for (const auto way : ways) {
      if (stands_for(check, way)) summary.tested_ways.emplace(way);
    }
  }
}

// A check that is known to have got out was tested, although no verdict of the period says so.
void note_tested(Summary& summary, const std::string& id) {
  if (findings_of(summary, id) != nullptr) summary.tested.insert(id);
  const CheckVerdict check{.id = id};
  summary.tested_kinds.emplace(kind_of(check).id);
  for (const auto way : ways_out()) {
    if (stands_for(check, way)) summary.tested_ways.emplace(way);
  }
}

// What got out and is in no verdict.
void add_other_leaks(Summary& summary, const RunState& state) {
  std::set<std::pair<std::string, std::string>> leaks;
  for (const auto& leak : state.leaks_so_far) leaks.emplace(leak.check, "leak in an open run");
  for (const auto& late : state.late) leaks.emplace(late.check, "late sighting");
  for (const auto& [check, finding] : leaks) {
    if (check.empty()) continue;
    if (auto* findings = findings_of(summary, check)) ++(*findings)[finding];
    note_tested(summary, check);
  }
  for (const auto& leak : state.leaks_so_far) {
    if (summary.findings.contains(leak.check)) summary.got_out.insert(leak.check);
  }
}

std::string event_text(const api::IncidentEvent& event) {
  const auto at = shown_time(event.at);
  if (!event.by)
    return fmt::format("Got deeper at {}{}.", at, event.depth ? ", to " + *event.depth : "");
  return fmt::format("{} by {} at {}{}", event.event == "resolved" ? "Resolved" : "Acknowledged",
                     *event.by, at, event.note ? ": " + *event.note : ".");
}

// One sentence for each of the latest events that there is room for, oldest first.
Row history_of(const api::Incident& incident, std::size_t& used_bytes) {
  Row sentences;
  for (const auto& event : std::views::reverse(incident.history)) {
    if (used_bytes >= max_history_bytes && sentences.size() >= events_always_shown) break;
    used_bytes += sentences.emplace_back(event_text(event)).size();
  }
  const auto earlier = incident.history.size() + incident.history_left_out - sentences.size();
  if (earlier > 0)
    sentences.push_back(
        fmt::format("Earlier events: {}, in incidents/{}.json.", earlier, incident.id));
  std::ranges::reverse(sentences);
  return sentences;
}

}  // namespace

void Summary::fields(JsonFields& json) {
  CANARY_MEMBERS(json, period, began_at, runs, attested, unsettled, calendar, probed_until,
                 findings, has_more_checks, got_out, tested, tested_kinds, tested_ways, policies,
                 waivers, incidents, open_incidents, history_bytes, damaged, excused);
  json("marks", flags);
  json("lull_from", unprobed_from);
  json("lull_to", unprobed_to);
}

std::string plain_time(Time time) {
  const auto text = format_time(time);
  return replaced(text.substr(0, text.find('.')), "T", " ");
}

void Listing::add(Row row, std::size_t most_bytes) {
  if (rows.size() == max_rows) {
    ++left_out;
    return;
  }
  for (auto& cell : row) cell = clipped(cell, most_bytes);
  rows.push_back(std::move(row));
}

void Summary::note_unprobed_until(Time time) {
  if (time - probed_until <= unprobed_to - unprobed_from) return;
  unprobed_from = probed_until;
  unprobed_to = time;
}

void Summary::add_run(const RunState& state) {
  const auto word = state.verdict ? name_of(state.verdict->grade) : "OPEN";
  const auto its_flags = flags_of(state);
  const auto opened = plain_time(state.opened_at);
  runs[word].add({state.run, opened, join(its_flags), clipped(labels_of(state), 200),
                  clipped(reason_of(state), 300)});
  for (const auto& flag : its_flags) ++flags[flag];
  ++calendar[opened.substr(0, period.until - period.since > longest_by_day ? 7 : 10)][word];
  const auto open_to_revision =
      state.verdict && state.verdict->standing ? standing_period : revision_period;
  if (!state.verdict || state.window_end + open_to_revision > began_at) ++unsettled;
  add_other_leaks(*this, state);
  if (!state.verdict) return;

  const auto& verdict = *state.verdict;
  add_checks(*this, verdict);
  if (verdict.grade != Grade::unresolved && !verdict.narrowed && !verdict.standing &&
      !verdict.checks.empty() && !verdict.ended_early()) {
    note_unprobed_until(state.opened_at);
    probed_until = std::max(probed_until, state.window_end);
  }
}

void Summary::add_policy(const PolicyRecord& record, const Policy& policy) {
  const auto version = std::to_string(record.version);
  policies.add({version, shown_time(record.created_at),
                record.replaced_at ? shown_time(*record.replaced_at) : "",
                record.signer.value_or("not signed"),
                record.serial ? std::to_string(*record.serial) : "", record.sha256});
  for (const auto& check : check_ids_of(policy)) findings_of(*this, check);
  for (const auto& waiver : policy.rules.waivers) {
    const Row row{waiver.check + (waiver.ports ? ", ports " + waiver.ports->summary() : ""),
                  waiver.last_day() + (waiver.holds_at(period.since) ? "" : ", before the period"),
                  clipped(waiver.reason, max_note_bytes), version, version};
    // One that the version before had too keeps its row.
    const auto same = std::ranges::find_if(waivers.rows, [&](const Row& listed) {
      return std::equal(row.begin(), row.begin() + 3, listed.begin()) &&
             parse_integer(listed.back()).value() + 1 == record.version;
    });
    if (same == waivers.rows.end()) {
      waivers.add(row, max_note_bytes);
    } else {
      same->back() = version;
    }
  }
}

void Summary::add_incident(const api::Incident& incident) {
  if (!incident.resolved) ++open_incidents;
  const auto is_in_period = [&](const std::string& text) {
    const auto time = parse_time(text);
    return time && *time >= period.since && *time <= period.until;
  };
  const auto check = incident.check.value_or("");
  if (incident.depth && (is_in_period(incident.first_seen) || is_in_period(incident.last_seen))) {
    for (const auto& one : incident.checks) note_tested(*this, one);
  }
  Row row{std::to_string(incident.id),
          std::string(trim(incident.verdict + " " + incident.cause.value_or(check))),
          incident.state,
          shown_time(incident.first_seen),
          shown_time(incident.last_seen),
          std::to_string(incident.runs),
          clipped("Cause: " + (incident.summary ? *incident.summary + " Seen: " : "") +
                  incident.reason.value_or(""))};
  for (auto& sentence : history_of(incident, history_bytes)) row.push_back(std::move(sentence));
  incidents.add(std::move(row), max_note_bytes);
}

void Summary::add_excused(const Counts& sightings) {
  excused = sightings;
  for (const auto& [check, count] : excused) note_tested(*this, check);
}

std::int64_t Summary::run_count(const std::string& verdict) const {
  return runs.contains(verdict) ? runs.at(verdict).count() : 0;
}

std::int64_t Summary::run_count() const {
  std::int64_t count = 0;
  for (const auto& [verdict, listing] : runs) count += listing.count();
  return count;
}

std::vector<std::string> Summary::ways_never_tested() const {
  std::vector<std::string> ways;
  for (const auto way : ways_out()) {
    if (!tested_ways.contains(std::string(way))) ways.emplace_back(way);
  }
  return ways;
}

std::vector<std::string> Summary::checks_never_tested() const {
  std::set<std::string> checks;
  for (const auto& [check, counts] : findings) {
    if (!tested.contains(check)) checks.insert(check);
  }
  // A narrowed run's verdict does not name the checks that it left out.
  for (const auto& kind : catalogue()) {
    const std::string id(kind.id);
    if (!tested_kinds.contains(id))
      checks.insert(kind.scope == Scope::each_port ? id + "-PORT" : id);
  }
  std::erase_if(checks, [&](auto& check) { return is_way(check) && !tested_ways.contains(check); });
  return {checks.begin(), checks.end()};
}

}  // namespace canary
