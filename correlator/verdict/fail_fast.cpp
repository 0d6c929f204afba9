#include "correlator/verdict/fail_fast.hpp"

#include "common/base/json_fields.hpp"
#include "common/model/explain/reasons.hpp"
#include "common/model/verdict/rules.hpp"
#include "correlator/runs/damaged_runs.hpp"
#include "correlator/store/bad_rows.hpp"
#include "correlator/verdict/run_evidence.hpp"

namespace canary {
namespace {

// A look-up comes before its connection, and a handshake before its request. The verdict's advice
// depends on how far a token got.
constexpr Duration time_to_gather = 200ms;

// A row of the query `runs_to_cut`.
struct Candidate {
  RunHeading heading;
  Plan plan;
  std::optional<Report> report;

  void fields(JsonFields& json) {
    json.required("heading", heading);
    json.required("plan", plan);
    json("report", report);
  }
};

void cut_or_go_on(Transaction& transaction, const RowIds& ids) {
  const auto runs = transaction.get<std::vector<Candidate>>("runs_to_cut", {to_json(ids)});
  const auto evidence = load_evidence(transaction, ids);
  RowIds leaking;
  RowIds going_on;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const auto& [heading, plan, report] = runs.at(i);
    require_intact(heading, plan);
    const auto verdict = decide(plan, report, evidence.at(i).hits, {});
    (has_leaked(verdict) ? leaking : going_on).push_back(ids[i]);
  }
  transaction.run("cut_runs", {to_json(leaking), to_json(going_on), time_to_gather});
}

}  // namespace

void cut_leaking_runs(Store& store) {
  auto transaction = store.begin();
  const auto ids =
      transaction.get<RowIds>("lock_runs_to_cut", {runs_in_a_batch, bytes_for_each_environment});
  const auto cut = [&](const RowIds& some) { cut_or_go_on(transaction, some); };
  // No leak could end a run that cannot be read, so it ends at once.
  for (const auto& bad : isolate_bad_rows(transaction, ids, cut)) {
    try_row(transaction, [&] {
      note_damage(transaction, bad.id, bad.cause);
      cut_short(transaction, {bad.id});
    });
  }
  transaction.commit();
}

void cut_short(Transaction& transaction, const std::vector<std::string>& runs) {
  transaction.run("cut_runs", {to_json(runs), "[]", time_to_gather});
}

}  // namespace canary
