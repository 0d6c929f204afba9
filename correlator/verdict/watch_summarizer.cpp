#include "correlator/verdict/watch_summarizer.hpp"

#include "common/base/json_fields.hpp"
#include "common/base/log.hpp"
#include "common/model/coverage/control_arrivals.hpp"
#include "common/model/watch/rounds.hpp"
#include "common/model/watch/watch_summary.hpp"
#include "correlator/coverage/assessment.hpp"
#include "correlator/store/bad_rows.hpp"
#include "correlator/verdict/fail_fast.hpp"
#include "correlator/verdict/run_evidence.hpp"

namespace canary {
namespace {

constexpr int watches_at_once = 100;
constexpr int recent_rounds_at_once = 50;  // of each watch
constexpr int old_rounds_at_once = 1000;
constexpr Duration old_after = 10min;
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
    json("was_under_way", was_under_way);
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
  bool any_old = false;
  CANARY_FIELDS(waiting, ending, any_old)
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

// The value of the query `lock_watches`.
struct LockedWatches {
  std::vector<std::string> ids;
  Time earliest;  // when the oldest of their rounds began
  CANARY_FIELDS(ids, earliest)
};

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
    auto coverage =
        assess_coverage(plan, window, facts, hold_down, report_for_coverage(watch.summary, round));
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

void summarize_watches(Transaction& transaction, const RowIds& ids, int most_rounds,
                       const CoverageFacts& facts, Duration hold_down) {
  auto watches =
      transaction.get<std::vector<DueWatch>>("rounds_to_summarize", {to_json(ids), most_rounds});
  const auto evidence = load_evidence(transaction, ids);
  const auto controls =
      transaction.get<RoundControls>("controls_of_rounds", {to_json(round_ids(watches))});

  std::vector<SummaryRow> saved;
  std::vector<std::string> leaking;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    auto& watch = watches.at(i);
    add_settled_rounds(watch, evidence.at(i), controls, facts, hold_down);
    if (watch.rounds.empty()) continue;
    saved.push_back({ids[i], watch.summary, watch.rounds.back().number});
    if (has_failed(watch.summary, watch.plan, evidence.at(i).hits, facts.now))
      leaking.push_back(ids[i]);
  }
  if (!leaking.empty()) cut_short(transaction, leaking);
  transaction.run("save_summaries", {to_json(saved), to_json(round_ids(watches))});
}

}  // namespace

WatchSummarizer::WatchSummarizer(Store& store, Duration hold_down, std::function<void()> on_saved)
    : store_(store), hold_down_(hold_down), on_saved_(std::move(on_saved)) {}

void WatchSummarizer::start() {
  worker_for_old_.start("old rounds", [this] {
    summarize_all(Age::old);
    return Worker::Delay(1h);
  });
  worker_.start("watches", [this] { return step(); });
}

Worker::Delay WatchSummarizer::step() {
  const auto rounds = store_.get<RoundsState>("end_rounds", {old_after});
  if (rounds.any_old) worker_for_old_.wake();
  if (rounds.waiting) summarize_all(Age::recent);
  return rounds.ending ? poll_while_ending : poll_otherwise;
}

void WatchSummarizer::summarize_all(Age age) {
  for (auto last = summarize_some(age, ""); !last.empty();) last = summarize_some(age, last);
}

std::string WatchSummarizer::summarize_some(Age age, const std::string& after) {
  const bool is_old = age == Age::old;
  auto transaction = store_.begin();
  const auto [ids, earliest] = transaction.get<LockedWatches>(
      "lock_watches", {is_old ? 1 : watches_at_once, after, old_after, is_old});
  if (ids.empty()) return "";
  const auto facts = transaction.get<CoverageFacts>("coverage_facts", {earliest, hold_down_});
  const auto most_rounds = is_old ? old_rounds_at_once : recent_rounds_at_once;
  const auto bad_rows = isolate_bad_rows(transaction, ids, [&](const RowIds& some) {
    summarize_watches(transaction, some, most_rounds, facts, hold_down_);
  });
  for (const auto& [run, cause] : bad_rows) {
    log_error("the rounds of watch {} cannot be judged, so it is ended: {}", run, cause);
    transaction.run("end_unjudgeable_watch", {run});
  }
  transaction.commit();
  on_saved_();
  return ids.back();
}

}  // namespace canary
