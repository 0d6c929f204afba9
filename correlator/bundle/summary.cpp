#include "correlator/bundle/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/evidence/token.hpp"
#include "common/model/explain/attestation.hpp"
#include "common/model/checks/catalogue.hpp"

namespace canary {
namespace {

constexpr std::size_t most_cell_bytes = 600;  // a whole note fits, with who wrote it
constexpr auto longest_by_day = 62 * 24h;

std::string clipped(std::string_view text, std::size_t most = most_cell_bytes) {
  auto kept = scrub_tokens(text);
  if (kept.size() <= most) return kept;
  while (most > 0 && (static_cast<unsigned char>(kept[most]) & 0xc0U) == 0x80U) --most;
  return kept.substr(0, most) + "…";
}

std::string text_of(const Json& value) {
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : dump_json(value);
}

std::string time_of(const Json& value) {
  return value.is_null() ? "" : plain_time(value.get<Time>());
}

std::vector<std::string> marks_of(const RunState& state) {
  std::vector<std::string> marks;
  const auto mark = [&](bool applies, const char* words) {
    if (applies) marks.emplace_back(words);
  };
  mark(!state.leaks_so_far.empty(), "leaking");
  mark(!state.late.empty(), "late sightings");
  if (!state.verdict) return marks;
  const auto& verdict = *state.verdict;
  mark(verdict.standing, "standing");
  mark(verdict.narrowed && !verdict.standing, "narrowed");
  mark(!verdict.cancelled_by.empty(), "cancelled");
  mark(verdict.watch.has_value(), "watch");
  mark(state.revision > 1, "revised");
  mark(std::ranges::count(verdict.checks, Finding::waived, &CheckVerdict::finding) > 0,
       "waived leak");
  mark(std::ranges::count(verdict.checks, Finding::tolerated, &CheckVerdict::finding) > 0,
       "tolerated DNS");
  return marks;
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
  return way == name.kind->way || way == name_of(check.path) ||
         (way == ipv6_way && name.ipv6) || (way == other_ports_way && check.ports);
}

bool is_way(const std::string& name) { return std::ranges::count(ways_out(), name) > 0; }

// Null if there is no room for it.
Counts* findings_of(Summary& summary, const std::string& check) {
  if (summary.findings.size() < Summary::most_checks || summary.findings.contains(check))
    return &summary.findings[check];
  summary.has_more_checks = true;
  return nullptr;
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
    if (!check.tried() || unasked) continue;
    if (findings != nullptr) summary.tested.insert(check.id);
    summary.tested_kinds.emplace(kind_of(check).id);
    for (const auto way : ways) {
      if (stands_for(check, way)) summary.tested_ways.emplace(way);
    }
  }
}

// A check that is known to have got out was tested, although no verdict of the period says so.
void note_got_out(Summary& summary, const std::string& id) {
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
    note_got_out(summary, check);
  }
}

std::string act_of(const Json& act, const char* words) {
  if (act.is_null()) return "";
  const auto note = text_of(act.at("note"));
  return fmt::format("{} by {} at {}{}", words, text_of(act.at("by")), time_of(act.at("at")),
                     note.empty() ? "." : ": " + note);
}

}  // namespace

CANARY_JSON_FIELDS(Listing, rows, left_out)
CANARY_JSON_FIELDS(Period, environment, since, until)
CANARY_JSON_FIELDS(Summary, period, began_at, runs, marks, attested, unsettled, calendar, lull_from,
                   lull_to, probed_until, findings, has_more_checks, tested, tested_kinds,
                   tested_ways, policies, waivers, incidents, open_incidents, excused)

std::string plain_time(Time time) {
  const auto text = format_time(time);
  return replaced(text.substr(0, text.find('.')), "T", " ");
}

void Listing::add(Row row) {
  if (rows.size() == most_rows) {
    ++left_out;
    return;
  }
  for (auto& cell : row) cell = clipped(cell);
  rows.push_back(std::move(row));
}

void Summary::note_lull_until(Time time) {
  if (time - probed_until <= lull_to - lull_from) return;
  lull_from = probed_until;
  lull_to = time;
}

void Summary::add_run(const RunState& state) {
  const auto word = state.verdict ? name_of(state.verdict->grade) : "OPEN";
  const auto its_marks = marks_of(state);
  const auto opened = plain_time(state.opened_at);
  runs[word].add({state.run, opened, join(its_marks), clipped(labels_of(state), 200),
                  clipped(reason_of(state), 300)});
  for (const auto& mark : its_marks) ++marks[mark];
  ++calendar[opened.substr(0, period.until - period.since > longest_by_day ? 7 : 10)][word];
  if (!why_no_attestation(state)) ++attested;
  if (!state.verdict || state.window_end + revision_period > began_at) ++unsettled;
  add_other_leaks(*this, state);
  if (!state.verdict) return;

  const auto& verdict = *state.verdict;
  add_checks(*this, verdict);
  if (verdict.grade != Grade::unresolved && !verdict.narrowed && !verdict.standing &&
      !verdict.checks.empty() && !verdict.ended_early()) {
    note_lull_until(state.opened_at);
    probed_until = std::max(probed_until, state.window_end);
  }
}

void Summary::add_policy(const Json& document, const Policy& policy) {
  const auto version = text_of(document.at("version"));
  const auto signer = text_of(document.at("signer"));
  policies.add({version, time_of(document.at("created_at")), time_of(document.at("replaced_at")),
                signer.empty() ? "not signed" : signer, text_of(document.at("serial")),
                text_of(document.at("sha256"))});
  for (const auto& check : check_ids_of(policy)) findings_of(*this, check);
  for (const auto& waiver : policy.terms.waivers) {
    const Row row{waiver.check + (waiver.ports ? ", ports " + waiver.ports->summary() : ""),
                  waiver.last_day() + (waiver.holds_at(period.since) ? "" : ", before the period"),
                  clipped(waiver.reason), version, version};
    // One that the version before had too keeps its row.
    const auto same = std::ranges::find_if(waivers.rows, [&](const Row& listed) {
      return std::equal(row.begin(), row.begin() + 3, listed.begin()) &&
             parse_integer(listed.back()).value() + 1 == document.at("version");
    });
    if (same == waivers.rows.end()) {
      waivers.add(row);
    } else {
      same->back() = version;
    }
  }
}

void Summary::add_incident(const Json& document) {
  const auto text = [&](const char* key) { return text_of(document.at(key)); };
  if (document.at("resolved").is_null()) ++open_incidents;
  const auto is_in_period = [&](const char* key) {
    const auto time = document.at(key).get<Time>();
    return time >= period.since && time <= period.until;
  };
  if (!document.at("depth").is_null() && (is_in_period("first_seen") || is_in_period("last_seen")))
    note_got_out(*this, text("check"));
  auto acknowledged = act_of(document.at("acknowledged"), "Acknowledged");
  if (!document.at("deepened_at").is_null())
    acknowledged = "Got deeper at " + time_of(document.at("deepened_at")) + ". " + acknowledged;
  incidents.add({text("id"), std::string(trim(text("verdict") + " " + text("check"))),
                 text("state"), time_of(document.at("first_seen")),
                 time_of(document.at("last_seen")), text("runs"), "Cause: " + text("reason"),
                 acknowledged, act_of(document.at("resolved"), "Resolved")});
}

void Summary::add_excused(const Counts& sightings) {
  excused = sightings;
  for (const auto& [check, count] : excused) note_got_out(*this, check);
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
    if (!tested_kinds.contains(id)) checks.insert(kind.aim == Scope::each_port ? id + "-PORT" : id);
  }
  std::erase_if(checks, [&](auto& check) { return is_way(check) && !tested_ways.contains(check); });
  return {checks.begin(), checks.end()};
}

}  // namespace canary
