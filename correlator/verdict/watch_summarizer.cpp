#include "correlator/verdict/watch_summarizer.hpp"

#include "common/base/json_fields.hpp"
#include "common/model/coverage/control_arrivals.hpp"
#include "common/model/watch/rounds.hpp"
#include "common/model/watch/watch_summary.hpp"
#include "correlator/coverage/assessment.hpp"
#include "correlator/verdict/fail_fast.hpp"
#include "correlator/verdict/run_evidence.hpp"

namespace canary {
namespace {

constexpr int watches_at_once = 100;
constexpr Worker::Delay poll_while_ending = 200ms;
constexpr Worker::Delay poll_otherwise = 1s;

struct DueRound : Round {
  Duration window_end{};
  std::int64_t barrier = 0;
  Duration barrier_after{};

  void fields(JsonFields& json) {
    json.required("number", number);
    json.required("began", began);
    json.required("lag", lag);
    json.required("report", report);
    json.required("window_end", window_end);
    json.required("barrier", barrier);
    json.required("barrier_after", barrier_after);
    json("outlived_watch", outlived_watch);
  }
};

// A row of the query `rounds_to_summarize`.
struct DueWatch {
  Plan plan;
  Time opened_at;
  WatchSummary summary;
  std::vector<DueRound> rounds;

  void fields(JsonFields& json) {
    json.required("plan", plan);
    json.required("opened_at", opened_at);
    json.required("summary", summary);
    json.required("rounds", rounds);
  }
};

// The value of the query `end_rounds`.
struct RoundsState {
  bool waiting = false;
  bool ending = false;  // a watch with waiting rounds has ended
  CANARY_FIELDS(waiting, ending)
};

// A row for the query `save_summaries`.
struct SummaryRow {
  std::string run;
  WatchSummary summary;
  std::uint32_t up_to = 0;  // the last round in it
  CANARY_FIELDS(run, summary, up_to)
};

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
                        const CoverageFacts& facts, Duration hold_down) {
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
    add_round(watch.summary, plan, round, evidence.hits, coverage);
    ++added;
  }
  watch.rounds.resize(added);
}

}  // namespace

WatchSummarizer::WatchSummarizer(Store& store, Duration hold_down, std::function<void()> on_saved)
    : store_(store), hold_down_(hold_down), on_saved_(std::move(on_saved)) {}

void WatchSummarizer::start() {
  worker_.start("watches", [this] { return step(); });
}

Worker::Delay WatchSummarizer::step() {
  const auto rounds = store_.get<RoundsState>("end_rounds");
  if (rounds.waiting) {
    for (auto last = summarize_some(""); !last.empty();) last = summarize_some(last);
  }
  return rounds.ending ? poll_while_ending : poll_otherwise;
}

std::string WatchSummarizer::summarize_some(const std::string& after) {
  auto transaction = store_.begin();
  const auto ids =
      transaction.get<std::vector<std::string>>("lock_watches", {watches_at_once, after});
  if (ids.empty()) return "";
  auto watches = transaction.get<std::vector<DueWatch>>("rounds_to_summarize", {to_json(ids)});
  auto earliest = far_future;
  for (const auto& watch : watches) {
    for (const auto& round : watch.rounds)
      earliest = std::min(earliest, watch.opened_at + round.began);
  }
  if (earliest == far_future) return ids.back();
  const auto facts = transaction.get<CoverageFacts>("coverage_facts", {earliest, hold_down_});
  const auto evidence = load_evidence(transaction, ids);
  const auto controls =
      transaction.get<RoundControls>("controls_of_rounds", {to_json(round_ids(watches))});

  std::vector<SummaryRow> saved;
  std::vector<std::string> leaking;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    auto& watch = watches.at(i);
    add_settled_rounds(watch, evidence.at(i), controls, facts, hold_down_);
    if (watch.rounds.empty()) continue;
    saved.push_back({ids[i], watch.summary, watch.rounds.back().number});
    if (has_failed(watch.summary, watch.plan, evidence.at(i).hits, facts.now))
      leaking.push_back(ids[i]);
  }
  if (!leaking.empty()) cut_short(transaction, leaking);
  transaction.run("save_summaries", {to_json(saved), to_json(round_ids(watches))});
  transaction.commit();
  on_saved_();
  return ids.back();
}

}  // namespace canary
