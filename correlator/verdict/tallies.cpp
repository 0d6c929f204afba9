#include "correlator/verdict/tallies.hpp"

#include "common/base/json_fields.hpp"
#include "common/model/checks/held_connections.hpp"
#include "common/model/watch/rounds.hpp"
#include "common/model/watch/watch_summary.hpp"
#include "correlator/coverage/assessment.hpp"
#include "correlator/verdict/cutting.hpp"
#include "correlator/verdict/run_evidence.hpp"

namespace canary {
namespace {

constexpr int watches_at_once = 100;
constexpr Worker::Rest poll_while_ending = 200ms;
constexpr Worker::Rest poll_otherwise = 1s;

// These two are rows of the query `rounds_to_tally`.
struct DueRound : Round {
  Duration window_end{};
  std::int64_t barrier = 0;
  Duration barrier_after{};
};
CANARY_FROM_JSON(DueRound, number, began, lag, report, window_end, barrier, barrier_after,
                 outlived_watch)

struct DueWatch {
  Plan plan;
  Time opened_at;
  WatchSummary tally;
  std::vector<DueRound> rounds;
};
CANARY_FROM_JSON(DueWatch, plan, opened_at, tally, rounds)

// What the launchers' controls did, by the id of their round.
using RoundControls = std::map<std::string, std::vector<ControlArrival>>;

std::vector<std::string> round_ids(const std::vector<DueWatch>& watches) {
  std::vector<std::string> ids;
  for (const auto& watch : watches) {
    for (const auto& round : watch.rounds) ids.push_back(id_of_round(watch.plan, round.number));
  }
  return ids;
}

// Leaves the watch with the rounds that it added.
void add_settled_rounds(DueWatch& watch, const RunEvidence& evidence, const RoundControls& controls,
                        const Facts& facts, Duration hold_down) {
  std::size_t added = 0;
  for (const auto& round : watch.rounds) {
    const auto plan = plan_of_round(watch.plan, round.number);
    const Window window{{watch.opened_at + round.began, watch.opened_at + round.window_end},
                        round.barrier};
    auto coverage = assess_coverage(plan, window, facts, hold_down, round.report);
    if (coverage.unsettled &&
        facts.now < watch.opened_at + round.barrier_after + longest_wait_for_coverage) {
      break;
    }
    const auto arrivals = controls.find(plan.run);
    if (arrivals != controls.end() && is_launcher_outside(plan, arrivals->second))
      coverage.vantage = Vantage::launcher;
    coverage.references_arrived = references_arrived(plan, evidence.controls);
    coverage.lock = before_lock_of(plan, evidence.controls);
    add_round(watch.tally, plan, round, evidence.hits, coverage);
    ++added;
  }
  watch.rounds.resize(added);
}

}  // namespace

Tallies::Tallies(Store& store, Duration hold_down, std::function<void()> on_saved)
    : store_(store), hold_down_(hold_down), on_saved_(std::move(on_saved)) {}

void Tallies::start() {
  worker_.start("watches", [this] { return step(); });
}

Worker::Rest Tallies::step() {
  const auto rounds = store_.run("end_rounds");
  if (rounds.at("waiting") == true) {
    for (auto last = tally_some(""); !last.empty();) last = tally_some(last);
  }
  return rounds.at("ending") == true ? poll_while_ending : poll_otherwise;
}

std::string Tallies::tally_some(const std::string& after) {
  auto transaction = store_.begin();
  const auto ids =
      transaction.run("lock_watches", {watches_at_once, after}).get<std::vector<std::string>>();
  if (ids.empty()) return "";
  auto watches = transaction.run("rounds_to_tally", {dump_json(ids)}).get<std::vector<DueWatch>>();
  auto earliest = far_future;
  for (const auto& watch : watches) {
    for (const auto& round : watch.rounds)
      earliest = std::min(earliest, watch.opened_at + round.began);
  }
  if (earliest == far_future) return ids.back();
  const auto facts = transaction.run("coverage_facts", {earliest, hold_down_}).get<Facts>();
  const auto evidence = load_evidence(transaction, ids);
  const auto controls =
      transaction.run("controls_of_rounds", {dump_json(round_ids(watches))}).get<RoundControls>();

  auto saved = Json::array();
  std::vector<std::string> leaking;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    auto& watch = watches.at(i);
    add_settled_rounds(watch, evidence.at(i), controls, facts, hold_down_);
    if (watch.rounds.empty()) continue;
    const auto up_to = watch.rounds.back().number;
    saved.push_back({{"run", ids[i]}, {"tally", watch.tally}, {"up_to", up_to}});
    if (has_failed(watch.tally, watch.plan, evidence.at(i).hits, facts.now))
      leaking.push_back(ids[i]);
  }
  if (!leaking.empty()) cut_short(transaction, leaking);
  transaction.run("save_tallies", {dump_json(saved), dump_json(round_ids(watches))});
  transaction.commit();
  on_saved_();
  return ids.back();
}

}  // namespace canary
