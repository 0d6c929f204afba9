#include "correlator/verdict/fail_fast.hpp"

#include "common/base/json_fields.hpp"
#include "common/model/explain/reasons.hpp"
#include "common/model/verdict/rules.hpp"
#include "correlator/verdict/run_evidence.hpp"

namespace canary {
namespace {

constexpr int candidates_at_once = 100;
// A look-up comes before its connection, and a handshake before its request. The verdict's advice
// depends on how far a token got.
constexpr Duration time_to_gather = 200ms;

// A row of the query `runs_to_cut`.
struct Candidate {
  Plan plan;
  std::optional<Report> report;

  void fields(JsonFields& json) {
    json.required("plan", plan);
    json("report", report);
  }
};

}  // namespace

void cut_leaking_runs(Store& store) {
  auto transaction = store.begin();
  const auto runs = transaction.get<std::vector<Candidate>>("runs_to_cut", {candidates_at_once});
  if (runs.empty()) return;
  std::vector<std::string> ids;
  for (const auto& run : runs) ids.push_back(run.plan.run);
  const auto evidence = load_evidence(transaction, ids);
  std::vector<std::string> leaking;
  std::vector<std::string> going_on;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto verdict = decide(runs[i].plan, runs[i].report, evidence.at(i).hits, {});
    (has_leaked(verdict) ? leaking : going_on).push_back(ids[i]);
  }
  transaction.run("cut_runs", {to_json(leaking), to_json(going_on), time_to_gather});
  transaction.commit();
}

void cut_short(Transaction& transaction, const std::vector<std::string>& runs) {
  transaction.run("cut_runs", {to_json(runs), "[]", time_to_gather});
}

}  // namespace canary
