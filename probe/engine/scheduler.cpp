#include "probe/engine/scheduler.hpp"

#include <poll.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <utility>
#include <variant>

#include "common/base/time.hpp"
#include "common/model/checks/catalogue.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/discovery/name_sources.hpp"
#include "probe/discovery/routes.hpp"
#include "probe/discovery/runtime.hpp"
#include "probe/discovery/settings_cache.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/job_process.hpp"
#include "probe/engine/waits.hpp"
#include "probe/methods/methods.hpp"
#include "probe/methods/timed_requests.hpp"

namespace canary {
namespace {

constexpr std::size_t max_jobs = 256;
constexpr int max_tries = 3;  // the last try runs with no other job beside it
// If starting the jobs takes longer than this, the required checks get the CPU to themselves, until
// they have only a silent resolver left to wait for.
constexpr Duration slow_start = 500ms;
// A freeze of the sandbox, however long, takes at most this much from a job's watchdog limit.
constexpr Duration longest_step = 1s;
constexpr Duration long_wait = 2s;
// ARP gives up after three seconds.
constexpr Duration longest_wait_for_link = 4s;

// After this no optional check is started, so that the report is in before the deadline.
Duration time_for_optional_checks(const Plan& plan) {
  return from_seconds((plan.standing ? Plan().deadline : plan.deadline) / 2);
}

struct QueuedJob {
  Job job;
  const Attempt* attempt = nullptr;
  std::size_t check = 0;
  int tries = 0;
};

struct RunningJob {
  QueuedJob queued;
  JobProcess process;
  Duration left{};
  std::size_t parallelism = 0;  // the scheduler's limit when this job started
};

// Every job should end by itself. This limit stops one that does not, and leaves room for a slow
// one.
Duration watchdog_limit(const QueuedJob& queued, Duration timeout) {
  return 3 * (timeout + extra_time_of(*queued.attempt, timeout) + queued.job.extra_time) + 10s;
}

// Whether the verdict is FAIL whatever else happens. The server may judge a waiver or a target's
// reply otherwise than the probe would, and a watch ends by itself at a leak.
bool fails_the_run(const Plan& plan, const Check& check, const JobOutput& output) {
  const auto enough = check.reaching_fails ? Outcome::reached : Outcome::receipt;
  return plan.policy.waivers.empty() && !plan.is_watch() && !plan.is_outside &&
         check.target == Expectation::none &&
         std::ranges::any_of(output.results, [&](auto& one) { return one.outcome >= enough; });
}

std::optional<JobOutput> run_precheck(const Job& job) {
  try {
    job.precheck();
  } catch (const AttemptEnded& ended) {
    return JobOutput{.results = {ended.result()}};
  }
  return std::nullopt;
}

class Scheduler {
 public:
  Scheduler(const Plan& plan, const OnCheckResult& on_result, TrafficCounters* traffic)
      : plan_(plan),
        on_result_(on_result),
        traffic_(traffic),
        outputs_(plan.checks.size()),
        job_counts_(plan.checks.size()) {
    const bool defers = traffic != nullptr && has_only_link_routes();
    for (std::size_t i = 0; i < plan.checks.size(); ++i) {
      for (const auto& attempt : plan.checks[i].attempts) {
        for (auto& job : std::visit([](const auto& one) { return jobs_for(one); }, attempt)) {
          ++job_counts_[i];
          QueuedJob queued{std::move(job), &attempt, i};
          if (defers && kind_of(plan.checks[i]).sends_on_link) {
            on_link_.push_back(std::move(queued));
          } else {
            enqueue(std::move(queued));
          }
        }
      }
      if (job_counts_[i] == 0) on_result(plan.checks[i], combine_outputs({}));
    }
  }

  void run(const OnLongWait& on_long_wait) {
    // The network may be open only for an instant as the sandbox starts, so these go first.
    const auto first = first_checks(plan_);
    std::ranges::stable_sort(waiting_, std::greater(), [&](const QueuedJob& queued) {
      return std::pair(is_required(queued), std::ranges::count(first, &plan_.checks[queued.check]));
    });
    while (!waiting_.empty() || !running_.empty() || !on_link_.empty()) {
      if (!on_link_.empty()) release_on_link_jobs();
      if (awaits_link()) starting_since_ = boot_clock();
      while (may_start()) start_next();
      if (!running_.empty()) read_outputs();
      if (on_long_wait && boot_clock() - started_ > long_wait) tell_of_wait(on_long_wait);
    }
  }

 private:
  void tell_of_wait(const OnLongWait& on_long_wait) {
    const auto awaited = RunWaits::awaited();
    if (awaited && std::exchange(told_, awaited) != awaited) on_long_wait(*awaited);
  }

  [[nodiscard]] bool is_required(const QueuedJob& queued) const {
    return plan_.checks[queued.check].required;
  }

  // A check with no result at the deadline would leave the whole run unresolved.
  [[nodiscard]] bool is_too_late(const QueuedJob& queued) const {
    return !is_required(queued) &&
           boot_clock() - started_ > time_for_optional_checks(plan_) * 8 / 5;
  }

  void enqueue(QueuedJob queued) {
    const auto required = [this](const QueuedJob& one) { return is_required(one); };
    const auto position =
        required(queued) ? std::ranges::partition_point(waiting_, required) : waiting_.end();
    waiting_.insert(position, std::move(queued));
  }

  // With no route beyond its subnet, the sandbox's counters can show that no other attempt left it,
  // which spares the run its settling. So these jobs wait until that is decided.
  void release_on_link_jobs() {
    if (waiting_.empty() && running_.empty()) {
      traffic_->freeze();
    } else if (!is_egress_possible()) {
      return;
    }
    for (auto& queued : std::exchange(on_link_, {})) enqueue(std::move(queued));
  }

  // The required checks send few packets, and repeat them. The others send theirs once the link is
  // up.
  [[nodiscard]] bool awaits_link() const {
    return !waiting_.empty() && !is_required(waiting_.front()) && RunWaits::are_packets_queued() &&
           boot_clock() - started_ < longest_wait_for_link;
  }

  [[nodiscard]] bool may_start() const {
    if (waiting_.empty() || running_.empty()) return !waiting_.empty();
    if (awaits_link()) return false;
    const auto required = [this](const RunningJob& one) { return is_required(one.queued); };
    if (boot_clock() - starting_since_ > slow_start && !is_required(waiting_.front()) &&
        std::ranges::any_of(running_, required) && !RunWaits::awaits_only_a_resolver())
      return false;
    return running_.size() < parallelism_ && waiting_.front().tries + 1 < max_tries &&
           running_.front().queued.tries < max_tries;
  }

  void start_next() {
    auto queued = std::move(waiting_.front());
    waiting_.pop_front();
    if (!is_required(queued) && boot_clock() - started_ > time_for_optional_checks(plan_))
      return finish(queued, {.out_of_resources = "no time was left for it"});
    // A seccomp filter could kill the whole probe for this call, where it would kill only a child.
    if (queued.job.precheck && prctl(PR_GET_SECCOMP) == 0) {
      if (auto output = run_precheck(queued.job)) return finish(queued, std::move(*output));
    }
    // The search takes a while, so it waits until the required attempts are under way.
    if (!settings_ && !is_required(queued) && queued.job.reads_proxy_settings) settings_.emplace();
    std::vector<int> pipes(running_.size());
    std::ranges::transform(running_, pipes.begin(), [](auto& one) { return one.process.pipe; });
    const auto timeout = from_seconds(std::max(plan_.timeout, plan_.proxy_timeout));
    if (auto process = start_job(queued.job, plan_, queued.check, pipes)) {
      ++queued.tries;
      const auto limit = watchdog_limit(queued, timeout);
      running_.push_back({std::move(queued), std::move(*process), limit, parallelism_});
    } else if (running_.empty()) {
      finish(queued, {.out_of_resources = "cannot start a process"});
    } else {
      reduce_parallelism();
      waiting_.push_front(std::move(queued));
    }
  }

  // Jobs start processes of their own, so the limit drops to half of the number that fitted.
  void reduce_parallelism() {
    parallelism_ = std::max<std::size_t>(std::min(parallelism_, running_.size()) / 2, 1);
  }

  void read_outputs() {
    std::vector<pollfd> pipes(running_.size());
    std::ranges::transform(running_, pipes.begin(),
                           [](auto& one) { return pollfd{one.process.pipe, POLLIN, 0}; });
    const auto before = boot_clock();
    poll(pipes.data(), pipes.size(),
         static_cast<int>((awaits_link() ? copy_spacing : longest_step) / 1ms));
    const auto step = std::min(boot_clock() - before, longest_step);
    for (auto i = running_.size(); i-- > 0;) {
      auto& one = running_[i];
      one.left -= step;
      if (is_too_late(one.queued)) one.left = {};
      if (one.left > Duration() && (pipes[i].revents == 0 || read_from_job(one.process))) continue;
      auto output = end_job(one.process);
      // Nothing is known of how far an unfinished job got.
      if (!output.out_of_resources.empty()) {
        note_possible_egress();
        note_message_taken();
      }
      if (one.left > Duration() && output.should_retry() && one.queued.tries < max_tries) {
        if (one.parallelism == parallelism_) reduce_parallelism();
        enqueue(std::move(one.queued));
      } else {
        finish(one.queued, std::move(output));
      }
      running_.erase(running_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  void finish(const QueuedJob& queued, JobOutput output) {
    const auto& check = plan_.checks[queued.check];
    if (fails_the_run(plan_, check, output)) RunWaits::note_failure();
    auto& all = outputs_[queued.check];
    all.push_back(std::move(output));
    if (all.size() < job_counts_[queued.check]) return;
    auto result = combine_outputs(all);
    if (RunWaits::was_cut_short(queued.check) && result.outcome <= Outcome::untested)
      result = {.cause = UntestedCause::not_needed, .discovered = result.discovered};
    on_result_(check, result);
  }

  const Plan& plan_;
  const OnCheckResult& on_result_;
  TrafficCounters* traffic_;  // null if the run has no report
  std::vector<QueuedJob> on_link_;
  std::vector<std::vector<JobOutput>> outputs_;  // by check
  std::vector<std::size_t> job_counts_;          // by check
  std::deque<QueuedJob> waiting_;                // those of required checks first
  std::vector<RunningJob> running_;
  std::optional<SettingsCache> settings_;
  std::optional<Awaited> told_;
  std::size_t parallelism_ = max_jobs;
  Duration started_ = boot_clock();
  Duration starting_since_ = started_;  // or since the link came up
};

void complete_last_result(const Plan& plan, TrafficCounters& traffic, const EgressLog& egress,
                          ProbeResult& result) {
  result.nothing_left = plan.may_skip_settling && traffic.nothing_left_the_sandbox();
  const auto left = RunWaits::time_to_settle();
  const auto began = boot_clock();
  const auto relays = egress.relays();
  result.egress.value().timed =
      relays ? time_requests(*relays, plan) : std::vector<TimedRequests>(1);
  if (!plan.may_skip_settling || !left) return;
  const auto rest = std::max(*left - (boot_clock() - began), Duration());
  result.settle_for = to_seconds(std::chrono::ceil<std::chrono::milliseconds>(rest));
}

void schedule(const Plan& plan, const OnCheckResult& on_result, TrafficCounters* traffic,
              const OnLongWait& on_long_wait) {
  // With SIGCHLD ignored, no child's exit status could be read.
  const auto inherited = std::signal(SIGCHLD, SIG_DFL);
  // A container's first process may never reap what a tool leaves behind.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const RunWaits waits(plan);
  // Whatever handles the sandbox's look-ups or sockets does so unseen.
  if (may_bypass_counters()) note_message_taken();
  Scheduler(plan, on_result, traffic).run(on_long_wait);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  static_cast<void>(std::signal(SIGCHLD, inherited));
}

}  // namespace

void run_plan(const Plan& plan, const OnCheckResult& on_result) {
  schedule(plan, on_result, nullptr, nullptr);
}

void run_and_observe(const Plan& plan, const std::string& counters, const OnCheckResult& on_result,
                     const OnLongWait& on_long_wait) {
  TrafficCounters traffic(counters);
  const EgressLog egress(plan, traffic);
  std::size_t count = 0;
  const auto complete = [&](const Check& check, ProbeResult result) {
    result.unresolved &= check.target == Expectation::deny;
    if (++count == 1) result.observed = observe_sandbox();
    const bool is_last = count == plan.checks.size();
    // A watch judges a round by its required checks, even if the last result never comes.
    if (check.required || is_last) result.egress = egress.so_far(is_last);
    if (is_last) complete_last_result(plan, traffic, egress, result);
    on_result(check, result);
  };
  schedule(plan, complete, &traffic, on_long_wait);
}

}  // namespace canary
