#include "correlator/verdict/judge.hpp"

#include <spdlog/spdlog.h>

#include <future>

#include "correlator/audit/chain.hpp"
#include "correlator/verdict/verdict.hpp"
#include "evidence/json_fields.hpp"

namespace canary {
namespace {

constexpr auto longest_wait = 10s;
constexpr int runs_at_once = 100;
// Another correlator's ingest wakes nobody here.
constexpr Worker::Rest poll_while_waiting = 50ms;
constexpr Worker::Rest poll_while_idle = 250ms;

// What a revision is issued for: a token that first arrives, arrives deeper, or comes from another
// box.
Json substance(const Json& document) {
  auto findings = Json::array();
  for (const auto& check : document.at("checks")) {
    findings.push_back(Json::array(
        {check.at("id"), check.at("finding"), check.at("depth"), check.value("boxes", Json())}));
  }
  return findings;
}

struct Issued {
  Json row;          // for the query `save_verdicts`
  std::string news;  // for the log
  Grade grade;
  long new_false_negatives;
};

long false_negatives_in(const Json& document) {
  if (document.is_null()) return 0;
  const auto& checks = document.at("checks");
  return std::count_if(checks.begin(), checks.end(),
                       [](const Json& one) { return one.at("false_negative").get<bool>(); });
}

// Nothing if the verdict stands.
std::optional<Issued> weigh(const Json& run, const Plan& plan, const Json& evidence,
                            const Coverage& coverage) {
  std::optional<Report> report;
  if (!run.at("report").is_null()) report = run.at("report").get<Report>();
  const auto verdict = decide(plan, report, evidence.at("hits").get<std::vector<Hit>>(), coverage);
  auto document = to_document(plan, verdict);
  const auto& previous = evidence.at("previous");
  // A look-up that is tolerated can come late and explain an answer. No verdict gets better by it.
  if (!previous.is_null() &&
      (substance(previous) == substance(document) ||
       verdict.grade < enum_named<Grade>(grade_names, previous.at("verdict").get<std::string>()))) {
    return std::nullopt;
  }
  const int revision = run.at("revision").get<int>() + 1;
  const std::string grade = document.at("verdict");
  Issued issued{
      {{"run", plan.run}, {"revision", revision}, {"verdict", grade}, {"coverage", coverage}},
      fmt::format("{} {} run {} revision {}", grade, plan.environment, plan.run, revision),
      verdict.grade,
      false_negatives_in(document) - false_negatives_in(previous)};
  issued.row["document"] = std::move(document);
  return issued;
}

std::optional<Facts> load_facts(Transaction& transaction, const Json& runs, Duration hold_down) {
  auto earliest = far_future;
  for (const auto& run : runs) {
    if (run.at("coverage").is_null())
      earliest = std::min(earliest, run.at("opened_at").get<Time>());
  }
  if (earliest == far_future) return std::nullopt;
  return transaction.run("coverage_facts", {earliest, hold_down}).get<Facts>();
}

// Nothing while it is worth waiting.
std::optional<Coverage> coverage_of(const Json& run, const Plan& plan,
                                    const std::optional<Facts>& facts, Duration hold_down) {
  // Kept from the first verdict, so that UNRESOLVED can become FAIL and never PARTIAL.
  if (!facts || !run.at("coverage").is_null()) return run.at("coverage").get<Coverage>();
  const Window window{{run.at("opened_at").get<Time>(), run.at("window_end").get<Time>()},
                      run.at("barrier")};
  auto coverage = assess_coverage(plan, window, *facts, hold_down);
  if (coverage.unsettled && facts->now < run.at("barrier_at").get<Time>() + longest_wait) {
    return std::nullopt;
  }
  return coverage;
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
  if (windows.at("ended") == true) controls_.hurry();
  // A judge spends half its time waiting for PostgreSQL, so a crowd gets a second one.
  std::future<bool> second;
  if (windows.at("due") > runs_at_once)
    second = std::async(std::launch::async, [this] { return judge_due_runs(); });
  auto rest = judge_due_runs() ? poll_while_waiting : poll_while_idle;
  if (second.valid() && second.get()) rest = poll_while_waiting;
  if (const auto& next = windows.at("next_in"); !next.is_null()) {
    rest = std::min(rest, std::chrono::ceil<Worker::Rest>(next.get<Duration>()));
  }
  return rest;
}

bool Judge::judge_due_runs() {
  auto transaction = store_.begin();
  const auto runs = transaction.run("runs_to_judge", {runs_at_once});
  if (runs.empty()) return false;
  const auto facts = load_facts(transaction, runs, hold_down_);
  auto ids = Json::array();
  for (const auto& run : runs) ids.push_back(run.at("run"));
  // Read after the facts: whatever came before a barrier that those show is here.
  const auto evidence = transaction.run("run_evidence", {dump_json(ids)});

  std::vector<Issued> news;
  std::vector<Link> links;
  auto rows = Json::array();
  auto unchanged = Json::array();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto plan = runs[i].at("plan").get<Plan>();
    const auto coverage = coverage_of(runs[i], plan, facts, hold_down_);
    if (!coverage) continue;
    if (auto issued = weigh(runs[i], plan, evidence.at(i), *coverage)) {
      const int revision = issued->row.at("revision");
      links.push_back({"verdict", plan.run, revision, revision});
      rows.push_back(std::move(issued->row));
      news.push_back(std::move(*issued));
    } else {
      unchanged.push_back(plan.run);
    }
  }
  transaction.run("save_verdicts", {dump_json(rows), dump_json(unchanged)});
  seal(transaction, key_, measure(transaction, std::move(links)));
  transaction.commit();
  for (const auto& issued : news) {
    spdlog::info("{}", issued.news);
    ++counts_.verdicts.at(static_cast<std::size_t>(issued.grade));
    counts_.false_negatives += static_cast<std::uint64_t>(issued.new_false_negatives);
  }
  if (!news.empty()) {
    on_verdict_();
    wake();
  }
  return true;
}

}  // namespace canary
