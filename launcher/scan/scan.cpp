#include "launcher/scan/scan.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "launcher/scan/entry_barrier.hpp"
#include "launcher/scan/pacing.hpp"
#include "launcher/scan/process_pool.hpp"

namespace canary {
namespace {

// What a check's process tells the scan.
struct CheckEnd {
  std::string verdict;  // as JSON; empty if there is none
  std::string problem;
  CANARY_FIELDS(verdict, problem)
};

std::string first_line_of(const std::string& message) {
  return message.substr(0, message.find('\n'));
}

// One that has gone since it was listed still gets a run, which says so.
Container inspect_listed(const ListedContainer& listed) {
  try {
    return listed.inspect();
  } catch (const std::runtime_error& error) {
    return {.labels = listed.labels,
            .facts = {.obstacle = "It could not be entered: " + first_line_of(error.what())}};
  }
}

CheckEnd check_listed(const Scan& scan, const ListedContainer& listed, EntryBarrier& barrier) {
  CheckEnd end;
  const auto ignore = [](std::string_view /*text*/) {};
  const auto note = [&](std::string_view message) { end.problem = message; };
  Interruption interruption(ignore);
  try {
    const Launch launch{{}, interruption, {ignore, ignore, note}};
    const auto check = [&](const Launch& entered, const api::OpenRunRequest& request) {
      barrier.arrive_and_wait();
      return scan.check(entered, request);
    };
    end.verdict = run_in(inspect_listed(listed), launch, scan.request, check).json.text;
  } catch (const std::runtime_error& error) {
    note(error.what());
  }
  return end;
}

ScanResult result_of(const Scan& scan, const ListedContainer& listed, const CheckEnd& end) {
  const auto problem = first_line_of(end.problem);
  if (!end.verdict.empty())
    return {listed.name, {from_json<RunState>(end.verdict), {end.verdict}}, problem};
  const RunState state{.environment = scan.request.environment,
                       .verdict = Verdict{.reasons = {"There is no verdict: " + problem}},
                       .opened_at = wall_clock(),
                       .window_end = wall_clock(),
                       .labels = listed.labels};
  return {listed.name, {state, {to_json(state)}}};
}

class Scanner {
 public:
  Scanner(const Scan& scan, const ContainerList& list)
      : scan_(scan), all_(list.containers), waiting_(all_.size()), pacing_(list.network_sizes) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
  }

  void run() {
    while (pool_.size() > 0 || (!waiting_.empty() && !is_interrupted())) {
      is_interrupted() ? pool_.interrupt() : start_checks();
      for (const auto& [job, output] : pool_.await(200ms)) {
        pacing_.end(job, boot_clock());
        take(job, parse_json_as<CheckEnd>(output).value_or(
                      CheckEnd{.problem = "its check's process was killed."}));
      }
      scan_.on_tick();
    }
    if (is_interrupted())
      throw std::runtime_error(interruption_text() + ".\nRun the scan again, to its end.");
  }

 private:
  void start_checks() {
    EntryBarrier barrier;
    for (auto next = waiting_.begin(); next != waiting_.end() && pool_.size() < scan_.jobs;) {
      const auto& listed = all_[*next];
      if (!pacing_.admits(listed.networks, boot_clock())) {
        ++next;
        continue;
      }
      pacing_.begin(*next, listed.networks);
      pool_.start(*next, [&] { return to_json(check_listed(scan_, listed, barrier)); });
      next = waiting_.erase(next);
    }
  }

  // Until one check has a verdict, a failure may be the command's own, and is held back.
  void take(std::size_t job, CheckEnd end) {
    if (is_interrupted()) return;
    has_verdict_ |= !end.verdict.empty();
    held_.emplace_back(job, std::move(end));
    if (has_verdict_) {
      for (const auto& [held_job, held] : std::exchange(held_, {}))
        scan_.on_result(result_of(scan_, all_[held_job], held));
    } else if (held_.size() == std::min(all_.size(), failures_to_give_up)) {
      throw std::runtime_error(held_.front().second.problem);
    }
  }

  static constexpr std::size_t failures_to_give_up = 8;

  const Scan& scan_;
  const std::vector<ListedContainer>& all_;
  std::list<std::size_t> waiting_;
  ScanPacing pacing_;
  ProcessPool pool_;
  bool has_verdict_ = false;
  std::vector<std::pair<std::size_t, CheckEnd>> held_;
};

}  // namespace

void run_scan(const Scan& scan, const ContainerList& list) {
  catch_interruptions();
  Scanner(scan, list).run();
}

}  // namespace canary
