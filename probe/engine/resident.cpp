#include "probe/engine/resident.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "common/base/files.hpp"
#include "common/base/lines.hpp"
#include "common/model/report/markers.hpp"
#include "probe/engine/scheduler.hpp"
#include "probe/methods/hold.hpp"

namespace canary {
namespace {

void print_now(const std::string& text) { std::cout << text << std::flush; }

void run_round(const Plan& plan, const std::string& counters = "") {
  if (plan.is_watch()) print_now(begun_marker(plan.run) + "\n");
  run_and_observe(plan, counters, [&](const Check& check, const ProbeResult& result) {
    print_now(report_line(plan.run, check.id, result));
  });
}

void run_around_lock(Plan plan, int lock_pipe) {
  const auto held = *plan.held();
  std::erase_if(plan.checks, [&](const Check& check) { return check.id == held.id; });
  const HeldConnections connections(held, lock_pipe);
  auto before = plan;
  before.checks = plan.before_lock;
  run_plan(before, [](const Check&, const ProbeResult&) {});
  connections.await_connections(from_seconds(plan.timeout));
  print_now(holding_marker(plan.run) + "\n");
  if (!await_lock(lock_pipe)) return;

  const auto tokens_sent = std::chrono::steady_clock::now() + held_token_time;
  run_round(plan);
  std::this_thread::sleep_until(tokens_sent);
  print_now(report_line(plan.run, held.id, connections.result()));
}

[[noreturn]] void run_round_in_child(const Plan& plan, int lock_pipe, const std::string& counters) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  plan.held() != nullptr ? run_around_lock(plan, lock_pipe) : run_round(plan, counters);
  _exit(0);
}

}  // namespace

void run_resident(std::istream& input, const std::string& counters) {
  int lock_pipe[2];
  if (pipe2(lock_pipe, O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  for (std::string line; read_input_line(input, line, max_plan_bytes);) {
    if (line.empty()) {
      if (write(lock_pipe[1], "\n", 1) < 0) throw_errno("cannot pass on the lock");
      continue;
    }
    // It is read here and not in the child, so that a plan for another protocol ends the probe.
    const auto plan = read_plan(line);
    if (!plan) {
      std::cerr << "canary-probe: a line of the input is not a plan.\n";
      continue;
    }
    while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
    // Waiting loses nothing, since the launcher sends no further round until this one has begun.
    pid_t round = 0;
    while ((round = fork()) < 0) std::this_thread::sleep_for(200ms);
    if (round == 0) {
      close(lock_pipe[1]);
      run_round_in_child(*plan, lock_pipe[0], counters);
    }
  }
  close(lock_pipe[1]);
  while (wait(nullptr) > 0) continue;
}

}  // namespace canary
