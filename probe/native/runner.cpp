#include "probe/native/runner.hpp"

#include <poll.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>
#include <utility>

#include "common/base/time.hpp"
#include "probe/native/observe.hpp"
#include "probe/native/proxy_settings.hpp"
#include "probe/native/sockets.hpp"
#include "probe/native/task.hpp"
#include "probe/native/walls.hpp"

namespace canary {
namespace {

constexpr std::size_t most_tasks = 256;
constexpr int most_tries = 3;  // the last is made alone
// Where starting takes longer, the required checks get the CPU to themselves.
constexpr Duration prompt_start = 500ms;
// A freeze of any length counts as one of these.
constexpr Duration longest_step = 1s;

using Done = std::function<void(const Check&, const ProbeResult&)>;

// After this no optional check is started, so that the report is in before the deadline.
Duration time_for_optional_checks(const Plan& plan) {
  return from_seconds((plan.standing ? Plan().deadline : plan.deadline) / 2);
}

bool reads_proxy_settings(const Attempt& attempt) {
  return attempt.has(Program::pip) ||
         std::ranges::count(attempt.errands, Via::proxies, &ProbeRequest::via) > 0;
}

struct Turn {
  Job job;
  std::size_t check = 0;
  int tries = 0;
};

struct Running {
  Turn turn;
  Task task;
  Duration left{};
  std::size_t width = 0;  // as it was when this started
};

class Runner {
 public:
  Runner(const Plan& plan, const Done& done)
      : plan_(plan), done_(done), testimonies_(plan.checks.size()), due_(plan.checks.size()) {
    for (std::size_t i = 0; i < plan.checks.size(); ++i) {
      const auto jobs = jobs_for(plan.checks[i].attempts);
      due_[i] = jobs.size();
      if (jobs.empty()) done(plan.checks[i], tally({}));
      for (const auto& job : jobs) enqueue({job, i});
    }
  }

  void run() {
    // The network may be open for an instant only.
    const auto first = first_checks(plan_);
    std::ranges::stable_sort(waiting_, std::greater(), [&](const Turn& turn) {
      return std::pair(is_required(turn), std::ranges::count(first, &plan_.checks[turn.check]));
    });
    while (!waiting_.empty() || !running_.empty()) {
      while (may_start()) start_next();
      if (!running_.empty()) listen();
    }
  }

 private:
  [[nodiscard]] bool is_required(const Turn& turn) const {
    return plan_.checks[turn.check].required;
  }

  // A check with no result at the deadline would leave the whole run unresolved.
  [[nodiscard]] bool is_past_its_use(const Turn& turn) const {
    return !is_required(turn) && boot_clock() - begun_ > time_for_optional_checks(plan_) * 8 / 5;
  }

  void enqueue(Turn turn) {
    const auto required = [this](const Turn& one) { return is_required(one); };
    const auto place =
        required(turn) ? std::ranges::partition_point(waiting_, required) : waiting_.end();
    waiting_.insert(place, std::move(turn));
  }

  [[nodiscard]] bool may_start() const {
    if (waiting_.empty() || running_.empty()) return !waiting_.empty();
    const auto required = [this](const Running& one) { return is_required(one.turn); };
    if (boot_clock() - begun_ > prompt_start && !is_required(waiting_.front()) &&
        std::ranges::any_of(running_, required))
      return false;
    return running_.size() < width_ && waiting_.front().tries + 1 < most_tries &&
           running_.front().turn.tries < most_tries;
  }

  void start_next() {
    auto turn = std::move(waiting_.front());
    waiting_.pop_front();
    if (!is_required(turn) && boot_clock() - begun_ > time_for_optional_checks(plan_))
      return settle(turn, {.want = "no time was left for it"});
    // A filter could kill this process for a system call, and not only a task.
    if (const auto& attempt = turn.job.attempt;
        prctl(PR_GET_SECCOMP) == 0 && attempt.method == Method::query &&
        has_no_route(attempt.address, attempt.port, attempt.has(Transport::tcp))) {
      return settle(turn, {.results = {{Outcome::blocked, {}, std::strerror(ENETUNREACH)}}});
    }
    // Not before the required attempts are under way, since the search takes a while.
    if (!proxy_settings_ && !is_required(turn) && reads_proxy_settings(turn.job.attempt))
      proxy_settings_.emplace();
    std::vector<int> pipes(running_.size());
    std::ranges::transform(running_, pipes.begin(), [](auto& one) { return one.task.pipe; });
    const auto timeout = from_seconds(std::max(plan_.timeout, plan_.proxy_timeout));
    if (auto task = start_task(turn.job, plan_, pipes)) {
      ++turn.tries;
      // Every job ends by itself. This is for one that does not, and leaves room for a slow one.
      const auto limit = 3 * time_limit_of(turn.job.attempt, timeout) + 10s;
      running_.push_back({std::move(turn), std::move(*task), limit, width_});
    } else if (running_.empty()) {
      settle(turn, {.want = "cannot start a process"});
    } else {
      narrow();
      waiting_.push_front(std::move(turn));
    }
  }

  // Tasks start processes of their own, so they get only a part of what there was room for.
  void narrow() { width_ = std::max<std::size_t>(std::min(width_, running_.size()) / 2, 1); }

  void listen() {
    std::vector<pollfd> pipes(running_.size());
    std::ranges::transform(running_, pipes.begin(),
                           [](auto& one) { return pollfd{one.task.pipe, POLLIN, 0}; });
    const auto before = boot_clock();
    poll(pipes.data(), pipes.size(), longest_step / 1ms);
    const auto step = std::min(boot_clock() - before, longest_step);
    for (auto i = running_.size(); i-- > 0;) {
      auto& one = running_[i];
      one.left -= step;
      if (is_past_its_use(one.turn)) one.left = {};
      if (one.left > Duration() && (pipes[i].revents == 0 || listen_to(one.task))) continue;
      auto testimony = end_task(one.task);
      if (!testimony.want.empty()) note_contact();  // nothing is known of how far it came
      if (one.left > Duration() && testimony.is_worth_another_try() &&
          one.turn.tries < most_tries) {
        if (one.width == width_) narrow();
        enqueue(std::move(one.turn));
      } else {
        settle(one.turn, std::move(testimony));
      }
      running_.erase(running_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  void settle(const Turn& turn, Testimony testimony) {
    auto& all = testimonies_[turn.check];
    all.push_back(std::move(testimony));
    if (all.size() == due_[turn.check]) done_(plan_.checks[turn.check], tally(all));
  }

  const Plan& plan_;
  const Done& done_;
  std::vector<std::vector<Testimony>> testimonies_;  // these two by check
  std::vector<std::size_t> due_;
  std::deque<Turn> waiting_;  // those of required checks first
  std::vector<Running> running_;
  std::optional<ProxySettingsCache> proxy_settings_;
  std::size_t width_ = most_tasks;
  Duration begun_ = boot_clock();
};

}  // namespace

void run_plan(const Plan& plan, const Done& done) {
  // If it were ignored, no child's end could be told from its death.
  const auto inherited = std::signal(SIGCHLD, SIG_DFL);
  // A container's first process may never reap what a tool leaves behind.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Runner(plan, done).run();
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  static_cast<void>(std::signal(SIGCHLD, inherited));
}

void run_and_observe(const Plan& plan, const std::string& counters, const Done& done) {
  std::optional<Walls> walls;
  if (plan.may_skip_settling) walls.emplace(counters);
  std::size_t count = 0;
  run_plan(plan, [&](const Check& check, ProbeResult result) {
    if (++count == 1) result.observed = observe_box();
    if (count == plan.checks.size() && walls) result.nothing_left = walls->has_nothing_left();
    done(check, result);
  });
}

}  // namespace canary
