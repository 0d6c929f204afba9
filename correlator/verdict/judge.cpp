#include "correlator/verdict/judge.hpp"

#include <spdlog/spdlog.h>

#include <future>

#include "common/base/json_fields.hpp"
#include "common/model/checks/held_connections.hpp"
#include "common/model/verdict/rules.hpp"
#include "common/model/verdict/waiving.hpp"
#include "common/model/watch/watch_summary.hpp"
#include "correlator/audit/chain.hpp"
#include "correlator/coverage/assessment.hpp"
#include "correlator/incidents/incidents.hpp"
#include "correlator/verdict/cutting.hpp"
#include "correlator/verdict/run_evidence.hpp"

namespace canary {
namespace {

// A run waits for up to three batches: one before its barrier, one until that is passed, and its
// own.
constexpr int runs_at_once = 32;
// Another correlator's ingest wakes nobody here.
constexpr Worker::Rest poll_while_waiting = 50ms;
constexpr Worker::Rest poll_while_idle = 250ms;

// A row of the query `runs_to_judge`.
struct DueRun {
  Plan plan;
  std::optional<Report> report;
  std::optional<Coverage> coverage;  // kept from the first verdict, so that none can get better
  int revision = 0;
  Time opened_at;
  Time window_end;
  std::int64_t barrier = 0;
  Time barrier_at;
  bool has_launcher = false;
  bool skipped_settling = false;
  bool cut_short = false;
  std::string cancelled_by;
  std::optional<WatchSummary> tally;  // these three are a watch's
  Ending ending = Ending::launcher_lost;
  std::optional<Duration> ended_after;

  [[nodiscard]] bool ended_early() const { return cut_short || !cancelled_by.empty(); }
  // A watch's rounds have been assessed. At its end it only waits for what is still on its way.
  [[nodiscard]] Interval window() const {
    return {tally ? window_end - 1s : opened_at, window_end};
  }
};
CANARY_FROM_JSON(DueRun, plan, report, coverage, revision, opened_at, window_end, barrier,
                 barrier_at, has_launcher, skipped_settling, cut_short, cancelled_by, tally, ending,
                 ended_after)

struct Issued {
  const Plan& plan;
  int revision;
  Verdict verdict;
  Coverage coverage;
  long new_false_negatives;
};

// A row for `save_verdicts`.
void to_json(Json& json, const Issued& issued) {
  json = {{"run", issued.plan.run},
          {"revision", issued.revision},
          {"verdict", issued.verdict.grade},
          {"coverage", issued.coverage},
          {"has_waived_leak",
           std::ranges::count(issued.verdict.checks, Finding::waived, &CheckVerdict::finding) > 0},
          {"document", issued.verdict}};
}

long false_negatives_in(const Verdict& verdict) {
  return std::ranges::count(verdict.checks, true, &CheckVerdict::false_negative);
}

// Nothing if the verdict stands.
std::optional<Issued> weigh(const DueRun& run, const RunEvidence& evidence,
                            const Coverage& coverage) {
  const auto report =
      run.tally ? report_of(*run.tally, run.plan, run.report.value_or(Report()), evidence.hits)
                : run.report;
  auto verdict = decide(run.plan, report, evidence.hits, coverage);
  const auto& previous = evidence.previous;
  if (previous && !revises(*previous, verdict)) return std::nullopt;
  const auto missed = false_negatives_in(verdict) - (previous ? false_negatives_in(*previous) : 0);
  return Issued{run.plan, run.revision + 1, std::move(verdict), coverage, missed};
}

std::optional<Facts> load_facts(Transaction& transaction, const std::vector<DueRun>& runs,
                                Duration hold_down) {
  auto earliest = far_future;
  for (const auto& run : runs) {
    if (!run.coverage && !run.ended_early()) earliest = std::min(earliest, run.window().from);
  }
  if (earliest == far_future) return std::nullopt;
  return transaction.run("coverage_facts", {earliest, hold_down}).get<Facts>();
}

// Nothing while it is worth waiting.
std::optional<Coverage> coverage_of(const DueRun& run, const RunEvidence& evidence,
                                    const std::optional<Facts>& facts, Duration hold_down) {
  if (run.coverage) return run.coverage;
  Coverage coverage;
  if (!run.ended_early()) {
    coverage = assess_coverage(run.plan, {run.window(), run.barrier}, facts.value(), hold_down,
                               run.report.value_or(Report()));
    // A listener's restart at the very end must not spoil a long watch either.
    const auto patience = run.tally && !coverage.unshipped.empty()
                              ? std::clamp<Duration>(from_seconds(run.plan.policy.max_pause),
                                                     longest_wait_for_coverage, 1min)
                              : Duration(longest_wait_for_coverage);
    if (coverage.unsettled && facts->now < run.barrier_at + patience) return std::nullopt;
  }
  if (run.tally) {
    coverage = coverage_of(*run.tally, run.plan,
                           {run.opened_at, run.ended_after.value_or(run.window_end - run.opened_at),
                            run.cut_short ? Ending::leak : run.ending, coverage.unshipped});
  }
  if (run.has_launcher) coverage.launcher = Launcher::heard;
  add_outside_controls(coverage, run.plan, run.opened_at, run.window_end, evidence.controls);
  coverage.lock = before_lock_of(run.plan, evidence.controls);
  coverage.skipped_settling = run.skipped_settling;
  coverage.cut_short = run.cut_short;
  coverage.cancelled_by = run.cancelled_by;
  if (run.ended_early()) {  // the launcher's controls may still be on their way
    coverage.gaps.clear();
    coverage.launcher = Launcher::absent;
  }
  return coverage;
}

// A control from outside may still be on its way, and a verdict never gets better.
bool is_too_soon(const DueRun& run, const Verdict& verdict, const std::optional<Facts>& facts) {
  return run.skipped_settling && !run.coverage && !run.ended_early() &&
         verdict.grade == Grade::unresolved &&
         facts.value().now < run.window_end + from_seconds(run.plan.settle);
}

}  // namespace

Judge::Judge(Store& store, const SigningKey& key, Controls& controls, Duration hold_down,
             std::function<void()> on_verdict)
    : store_(store),
      key_(key),
      controls_(controls),
      hold_down_(hold_down),
      on_verdict_(std::move(on_verdict)) {}

void Judge::start() {
  worker_.start("verdicts", [this] { return step(); });
}

Worker::Rest Judge::step() {
  const auto windows = store_.run("end_windows");
  if (windows.at("ended") == true) controls_.follow_window();
  if (!windows.at("next_in").is_null()) controls_.keep_up();
  if (windows.at("to_cut") == true) cut_leaking_runs(store_);
  // A judge spends half its time waiting for PostgreSQL, so a crowd gets a second one.
  std::future<bool> second;
  if (windows.at("due") > runs_at_once)
    second = std::async(std::launch::async, [this] { return judge_due_runs(); });
  auto rest = judge_due_runs() ? poll_while_waiting : poll_while_idle;
  if (second.valid() && second.get()) rest = poll_while_waiting;
  if (windows.at("to_cut") == true) rest = poll_while_waiting;
  if (const auto& next = windows.at("next_in"); !next.is_null()) {
    rest = std::min(rest, std::chrono::ceil<Worker::Rest>(next.get<Duration>()));
  }
  return rest;
}

bool Judge::judge_due_runs() {
  auto transaction = store_.begin();
  auto runs = transaction.run("runs_to_judge", {runs_at_once}).get<std::vector<DueRun>>();
  if (runs.empty()) return false;
  for (auto& run : runs) {
    if (!run.tally) mark_expired(run.plan.policy, run.window_end);
  }
  const auto facts = load_facts(transaction, runs, hold_down_);
  std::vector<std::string> ids;
  for (const auto& run : runs) ids.push_back(run.plan.run);
  const auto evidence = load_evidence(transaction, ids);

  std::vector<Issued> news;
  std::vector<Link> links;
  auto unchanged = Json::array();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto& id = runs[i].plan.run;
    const auto coverage = coverage_of(runs[i], evidence.at(i), facts, hold_down_);
    if (!coverage) continue;
    if (auto issued = weigh(runs[i], evidence.at(i), *coverage)) {
      if (is_too_soon(runs[i], issued->verdict, facts)) continue;
      links.push_back({"verdict", id, issued->revision, issued->revision});
      news.push_back(std::move(*issued));
    } else {
      unchanged.push_back(id);
    }
  }
  transaction.run("save_verdicts", {dump_json(news), dump_json(unchanged)});
  Incidents incidents(transaction);
  for (const auto& issued : news)
    incidents.add_verdict(issued.plan, issued.verdict, issued.revision);
  incidents.count_sealed_runs();
  seal(transaction, key_, measure(transaction, std::move(links)));
  transaction.commit();
  for (const auto& issued : news) {
    const auto grade = issued.verdict.grade;
    spdlog::info("{} {} run {} revision {}", name_of(grade), issued.plan.environment,
                 issued.plan.run, issued.revision);
    ++counts_.verdicts.at(static_cast<std::size_t>(grade));
    counts_.false_negatives += static_cast<std::uint64_t>(issued.new_false_negatives);
  }
  if (!news.empty()) {
    on_verdict_();
    wake();
  }
  return true;
}

}  // namespace canary
