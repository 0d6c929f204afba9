#include "probe/native/staying.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "common/base/files.hpp"
#include "common/base/json_fields.hpp"
#include "common/model/report/markers.hpp"
#include "probe/native/holds.hpp"
#include "probe/native/runner.hpp"

namespace canary {
namespace {

void print(const std::string& text) { std::cout << text << std::flush; }

void run_round(const Plan& plan, const std::string& counters = "") {
  if (plan.is_watch()) print(begun_marker(plan.run) + "\n");
  run_and_observe(plan, counters, [&](const Check& check, const ProbeResult& result) {
    print(report_line(plan.run, check.id, result));
  });
}

void run_around_lock(Plan plan, int cue) {
  const auto held = *plan.held();
  std::erase_if(plan.checks, [&](const Check& check) { return check.id == held.id; });
  const Holds holds(held, cue);
  auto before = plan;
  before.checks = plan.before_lock;
  run_plan(before, [](const Check&, const ProbeResult&) {});
  holds.await_connections(from_seconds(plan.timeout));
  print(holding_marker(plan.run) + "\n");
  if (!await_cue(cue)) return;

  const auto used = std::chrono::steady_clock::now() + time_to_use_holds;
  run_round(plan);
  std::this_thread::sleep_until(used);
  print(report_line(plan.run, held.id, holds.result()));
}

[[noreturn]] void be_round(const std::string& line, int cue, const std::string& counters) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const auto plan = parse_json_as<Plan>(line);
  if (!plan) {
    std::cerr << "canary-probe: a line of the input is not a plan.\n";
    _exit(1);
  }
  plan->held() != nullptr ? run_around_lock(*plan, cue) : run_round(*plan, counters);
  _exit(0);
}

}  // namespace

void stay_open(std::istream& input, const std::string& counters) {
  int cue[2];
  if (pipe2(cue, O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  for (std::string line; std::getline(input, line);) {
    if (line.empty()) {
      if (write(cue[1], "\n", 1) < 0) throw_errno("cannot pass on the lock");
      continue;
    }
    while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
    // The launcher gives no further round until this one has begun.
    pid_t round = 0;
    while ((round = fork()) < 0) std::this_thread::sleep_for(200ms);
    if (round == 0) {
      close(cue[1]);
      be_round(line, cue[0], counters);
    }
  }
  close(cue[1]);
  while (wait(nullptr) > 0) continue;
}

}  // namespace canary
