#include "probe/engine/job_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "common/base/json_fields.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/timeout.hpp"

namespace canary {
namespace {

std::string job_line(JobLine kind, const std::string& text = "") {
  return "\n" + (static_cast<char>(kind) + text) + "\n";
}

void write_line(JobLine kind, const std::string& text = "") {
  const auto line = job_line(kind, text);
  if (write(STDOUT_FILENO, line.data(), line.size()) < 0) _exit(1);
}

// Runs in a signal handler, so it must not allocate.
[[noreturn]] void end_at_timeout() {
  note_possible_egress();
  const auto kind = is_awaiting_proxy() ? JobLine::held_by_proxy : JobLine::timed_out;
  const char line[] = {'\n', static_cast<char>(kind), '\n'};
  _exit(write(STDOUT_FILENO, line, sizeof line) < 0 ? 1 : 0);
}

[[noreturn]] void run_job_in_child(const Job& job, const Plan& plan, std::size_t check, int pipe) {
  RunWaits::begin_job(check);
  if (plan.checks[check].target == Expectation::allow || plan.checks[check].path == Path::mediator)
    expect_an_answer(Awaited::answer);
  const auto timeout = from_seconds(plan.timeout);
  set_proxy_timeout(from_seconds(plan.proxy_timeout));
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Whatever it leaves running must not hold the report's stream open.
  if (dup2(pipe, STDOUT_FILENO) < 0 || dup2(pipe, STDERR_FILENO) < 0) _exit(1);
  const Reporter report{
      [](const ProbeResult& result) { write_line(JobLine::result, to_json(result)); },
      [](const Discovered& found) { write_line(JobLine::discovered, to_json(found)); }};
  const auto work = [&] { job.run(timeout, report); };
  try {
    require_spare_files();
    job.has_own_timeout ? work() : with_timeout(timeout, end_at_timeout, work);
  } catch (const AttemptEnded& ended) {
    report.result(ended.result());
  } catch (const NotApplicable& reason) {
    write_line(JobLine::not_applicable, reason.detail);
  } catch (const OutOfResources& reason) {
    write_line(JobLine::out_of_resources, reason.detail);
  } catch (const std::exception&) {
    _exit(1);
  }
  write_line(JobLine::finished);
  _exit(0);
}

}  // namespace

std::optional<JobProcess> start_job(const Job& job, const Plan& plan, std::size_t check,
                                    std::span<const int> other_pipes) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  const pid_t child = fork();
  if (child == 0) {
    for (const int other : other_pipes) close(other);
    close(ends[0]);
    run_job_in_child(job, plan, check, ends[1]);
  }
  close(ends[1]);
  if (child > 0) return JobProcess{child, ends[0]};
  close(ends[0]);
  return std::nullopt;
}

bool read_from_job(JobProcess& process) {
  char block[1024];
  const auto count = read(process.pipe, block, sizeof block);
  if (count > 0) process.output.append(block, static_cast<std::size_t>(count));
  return count > 0 && !process.output.ends_with(job_line(JobLine::finished));
}

JobOutput end_job(const JobProcess& process) {
  close(process.pipe);
  kill(-process.id, SIGKILL);
  kill(process.id, SIGKILL);
  waitpid(process.id, nullptr, 0);
  // This process has adopted its children. The wait is bounded, since we may not be allowed to
  // signal one of them.
  for (int pauses = 0; pauses < 20;) {
    const pid_t ended = waitpid(-process.id, nullptr, WNOHANG);
    if (ended < 0) break;
    if (ended > 0) continue;
    ++pauses;
    std::this_thread::sleep_for(1ms);
  }
  return parse_job_output(process.output);
}

}  // namespace canary
