#include "correlator/runs/damaged_runs.hpp"

#include <algorithm>

#include "common/base/log.hpp"
#include "correlator/store/bad_rows.hpp"

namespace canary {
namespace {

// A row of the query `verdict_revisions`.
struct RevisionRow {
  int revision = 0;
  Time decided_at;
  CANARY_FIELDS(revision, decided_at)
};

// A row of the query `sum_sightings`.
struct SummedSightings {
  Hit hit;
  std::string check;
  bool late = false;

  void fields(JsonFields& json) {
    hit.fields(json);
    CANARY_MEMBERS(json, check, late);
  }
};

// "null" if PostgreSQL itself cannot read it.
std::string stored_text(Transaction& transaction, std::string_view query, Parameters parameters) {
  std::string text = "null";
  try_row(transaction, [&] { text = transaction.get_text(query, parameters); });
  return text;
}

void add_hits_from_sightings(Transaction& transaction, SalvagedRun& run) {
  const auto text = stored_text(transaction, "sum_sightings", {run.plan.run, revision_period});
  using Sums = std::vector<SummedSightings>;
  for (auto& [hit, check, late] : parse_json_as<Sums>(text).value_or(Sums())) {
    const auto planned = std::ranges::find(run.plan.checks, check, &Check::id);
    if (planned == run.plan.checks.end()) continue;
    hit.number = planned->number;
    auto& known = late ? run.late_hits : run.hits;
    const auto is_same = [planned, protocol = hit.protocol](const Hit& other) {
      return other.number == planned->number && other.protocol == protocol;
    };
    if (std::ranges::none_of(known, is_same)) known.push_back(hit);
  }
}

}  // namespace

SalvagedRun load_salvaged_run(Transaction& transaction, const std::string& run) {
  const auto heading = transaction.get<RunHeading>("run_heading", {run});
  SalvagedRun salvaged{heading, salvage_plan(heading, stored_text(transaction, "run_plan", {run})),
                       salvage_report(stored_text(transaction, "stored_report", {run}))};
  const auto hits = parse_json_as<std::vector<Hit>>(stored_text(transaction, "hits_of", {run, 0}));
  const auto late = parse_json_as<std::vector<Hit>>(stored_text(transaction, "hits_of", {run, 1}));
  if (hits) salvaged.hits = *hits;
  if (late) salvaged.late_hits = *late;
  if (!hits || !late || !heading.damage.empty()) add_hits_from_sightings(transaction, salvaged);
  return salvaged;
}

std::vector<StoredVerdict> load_stored_verdicts(Transaction& transaction, const std::string& run) {
  std::vector<StoredVerdict> verdicts;
  for (const auto& [revision, decided_at] :
       transaction.get<std::vector<RevisionRow>>("verdict_revisions", {run})) {
    const auto text = stored_text(transaction, "verdict_document", {run, revision});
    verdicts.push_back({revision, decided_at, parse_json_as<Verdict>(text)});
  }
  return verdicts;
}

RunState load_damaged_run(Transaction& transaction, const std::string& run,
                          const std::string& cause) {
  const auto salvaged = load_salvaged_run(transaction, run);
  const auto& heading = salvaged.heading;
  RunState state{.run = run,
                 .environment = heading.environment,
                 .opened_at = heading.opened_at,
                 .window_end = heading.window_end,
                 .labels = salvaged.plan.labels};
  if (!heading.grade) return state;
  state.decided_at = heading.window_end;
  const Verdict lost{.reasons = {"This revision cannot be read. `canary audit` tells if it was "
                                 "changed."}};
  for (const auto& [revision, decided_at, verdict] : load_stored_verdicts(transaction, run)) {
    const auto& shown = verdict ? *verdict : lost;
    state.revisions.push_back({revision, shown.grade, decided_at, shown.reasons});
    state.verdict = verdict;
    state.revision = revision;
    state.decided_at = decided_at;
  }
  if (!state.verdict || state.verdict->grade < *heading.grade) {
    log_error("run {}: its stored verdict cannot be read: {}", run, cause);
    state.verdict = verdict_without_judging(salvaged, "its stored verdict cannot be read");
  }
  return state;
}

void note_damage(Transaction& transaction, const std::string& run, const std::string& cause) {
  if (transaction.get<bool>("note_damage", {run, cause})) log_error("run {}: {}", run, cause);
}

}  // namespace canary
