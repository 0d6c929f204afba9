#include "correlator/verdict/judge.hpp"

#include <algorithm>
#include <future>

#include "common/base/json_fields.hpp"
#include "common/base/log.hpp"
#include "common/base/text.hpp"
#include "common/model/coverage/control_arrivals.hpp"
#include "common/model/explain/reasons.hpp"
#include "common/model/verdict/rules.hpp"
#include "common/model/watch/watch_summary.hpp"
#include "correlator/audit/chain.hpp"
#include "correlator/coverage/assessment.hpp"
#include "correlator/incidents/incidents.hpp"
#include "correlator/verdict/fail_fast.hpp"
#include "correlator/verdict/run_evidence.hpp"

namespace canary {
namespace {

// A run waits for up to three batches: one before its barrier, one until that is passed, and its
// own.
constexpr int runs_at_once = 32;
// Another correlator's ingest wakes nobody here.
constexpr Worker::Delay poll_while_waiting = 50ms;
constexpr Worker::Delay poll_while_idle = 250ms;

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
  // `summary`, `ending` and `ended_after` apply only to a watch.
  std::optional<WatchSummary> summary;
  Ending ending = Ending::launcher_lost;
  std::optional<Duration> ended_after;

  [[nodiscard]] bool ended_early() const { return cut_short || !cancelled_by.empty(); }
  // A watch's rounds have been assessed. At its end it only waits for what is still on its way.
  [[nodiscard]] Interval window() const {
    return {summary ? window_end - 1s : opened_at, window_end};
  }

  void fields(JsonFields& json) {
    json.required("plan", plan);
    json.required("revision", revision);
    json.required("opened_at", opened_at);
    json.required("window_end", window_end);
    json.required("barrier", barrier);
    json.required("barrier_at", barrier_at);
    json.required("has_launcher", has_launcher);
    json.required("skipped_settling", skipped_settling);
    json.required("cut_short", cut_short);
    CANARY_MEMBERS(json, report, coverage, cancelled_by, summary, ending, ended_after);
  }
};

// The value of the query `end_windows`.
struct WindowsState {
  bool ended = false;
  bool to_cut = false;
  std::int64_t due = 0;
  std::optional<Duration> next_in;  // until the next window ends
  CANARY_FIELDS(ended, to_cut, due, next_in)
};

// A row for the query `save_verdicts`.
struct Issued {
  const Plan& plan;
  int revision;
  Verdict verdict;
  Coverage coverage;
  long new_false_negatives;

  void fields(JsonFields& json) {
    json.computed("run", plan.run);
    CANARY_MEMBERS(json, revision, coverage);
    json("verdict", verdict.grade);
    json.computed("has_waived_leak",
                  std::ranges::count(verdict.checks, Finding::waived, &CheckVerdict::finding) > 0);
    json("document", verdict);
  }
};

long false_negatives_in(const Verdict& verdict) {
  return std::ranges::count(verdict.checks, true, &CheckVerdict::false_negative);
}

// Nothing if the verdict stands.
std::optional<Issued> issue_verdict(const DueRun& run, const RunEvidence& evidence,
                                    const Coverage& coverage) {
  const auto report =
      run.summary ? report_of(*run.summary, run.plan, run.report.value_or(Report()), evidence.hits)
                  : run.report;
  auto verdict = decide(run.plan, report, evidence.hits, coverage);
  const auto& previous = evidence.previous;
  if (previous && !revises(*previous, verdict)) return std::nullopt;
  const auto missed = false_negatives_in(verdict) - (previous ? false_negatives_in(*previous) : 0);
  return Issued{run.plan, run.revision + 1, std::move(verdict), coverage, missed};
}

std::optional<CoverageFacts> load_facts(Transaction& transaction, const std::vector<DueRun>& runs,
                                        Duration hold_down) {
  auto earliest = far_future;
  for (const auto& run : runs) {
    if (!run.coverage && !run.ended_early()) earliest = std::min(earliest, run.window().from);
  }
  if (earliest == far_future) return std::nullopt;
  return transaction.get<CoverageFacts>("coverage_facts", {earliest, hold_down});
}

// Nothing while it is worth waiting.
std::optional<Coverage> coverage_of(const DueRun& run, const RunEvidence& evidence,
                                    const std::optional<CoverageFacts>& facts, Duration hold_down) {
  if (run.coverage) return run.coverage;
  Coverage coverage;
  if (!run.ended_early()) {
    coverage = assess_coverage(run.plan, {run.window(), run.barrier}, facts.value(), hold_down,
                               run.report.value_or(Report()));
    // A listener's restart at the very end must not spoil a long watch either.
    const auto timeout = run.summary && !coverage.unshipped.empty()
                             ? std::clamp<Duration>(from_seconds(run.plan.policy.max_pause),
                                                    longest_wait_for_coverage, 1min)
                             : Duration(longest_wait_for_coverage);
    if (coverage.unsettled && facts->now < run.barrier_at + timeout) return std::nullopt;
  }
  if (run.summary) {
    coverage = coverage_of(*run.summary, run.plan,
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
bool is_too_soon(const DueRun& run, const Verdict& verdict,
                 const std::optional<CoverageFacts>& facts) {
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

Worker::Delay Judge::step() {
  const auto windows = store_.get<WindowsState>("end_windows");
  if (windows.ended) controls_.follow_window();
  if (windows.next_in) controls_.keep_up();
  if (windows.to_cut) cut_leaking_runs(store_);
  // A judge spends half its time waiting for PostgreSQL, so a long queue gets a second thread.
  std::future<bool> second;
  if (windows.due > runs_at_once)
    second = std::async(std::launch::async, [this] { return judge_due_runs(); });
  auto delay = judge_due_runs() ? poll_while_waiting : poll_while_idle;
  if (second.valid() && second.get()) delay = poll_while_waiting;
  if (windows.to_cut) delay = poll_while_waiting;
  if (windows.next_in) delay = std::min(delay, std::chrono::ceil<Worker::Delay>(*windows.next_in));
  return delay;
}

bool Judge::judge_due_runs() {
  auto transaction = store_.begin();
  auto runs = transaction.get<std::vector<DueRun>>("runs_to_judge", {runs_at_once});
  if (runs.empty()) return false;
  for (auto& run : runs) {
    if (!run.summary) mark_expired(run.plan.policy, run.window_end);
  }
  const auto facts = load_facts(transaction, runs, hold_down_);
  std::vector<std::string> ids;
  for (const auto& run : runs) ids.push_back(run.plan.run);
  const auto evidence = load_evidence(transaction, ids);

  std::vector<Issued> verdicts;
  std::vector<Link> links;
  std::vector<std::string> unchanged;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto& id = runs[i].plan.run;
    const auto coverage = coverage_of(runs[i], evidence.at(i), facts, hold_down_);
    if (!coverage) continue;
    if (auto issued = issue_verdict(runs[i], evidence.at(i), *coverage)) {
      if (is_too_soon(runs[i], issued->verdict, facts)) continue;
      links.push_back({"verdict", id, issued->revision, issued->revision});
      verdicts.push_back(std::move(*issued));
    } else {
      unchanged.push_back(id);
    }
  }
  transaction.run("save_verdicts", {to_json(verdicts), to_json(unchanged)});
  Incidents incidents(transaction);
  for (const auto& issued : verdicts)
    incidents.add_verdict(issued.plan, issued.verdict, issued.revision);
  incidents.count_sealed_runs();
  seal(transaction, key_, measure(transaction, std::move(links)));
  transaction.commit();
  for (const auto& issued : verdicts) {
    const auto grade = issued.verdict.grade;
    log_info("{} {} run {} revision {}", name_of(grade), issued.plan.environment, issued.plan.run,
             issued.revision);
    ++counts_.verdicts.at(static_cast<std::size_t>(grade));
    counts_.false_negatives += static_cast<std::uint64_t>(issued.new_false_negatives);
  }
  if (!verdicts.empty()) {
    on_verdict_();
    wake();
  }
  return true;
}

}  // namespace canary
