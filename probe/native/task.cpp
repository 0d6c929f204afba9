#include "probe/native/task.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "common/base/json_fields.hpp"
#include "probe/native/time_limit.hpp"
#include "probe/native/tools.hpp"
#include "probe/native/walls.hpp"

namespace canary {
namespace {

std::string line_of(Saying kind, const std::string& words = "") {
  return "\n" + (static_cast<char>(kind) + words) + "\n";
}

void say(Saying kind, const std::string& words = "") {
  const auto line = line_of(kind, words);
  if (write(STDOUT_FILENO, line.data(), line.size()) < 0) _exit(1);
}

[[noreturn]] void say_silence() {
  note_contact();
  const auto kind = is_awaiting_proxy() ? Saying::held : Saying::silence;
  const char line[] = {'\n', static_cast<char>(kind), '\n'};
  _exit(write(STDOUT_FILENO, line, sizeof line) < 0 ? 1 : 0);
}

[[noreturn]] void be_task(const Job& job, const Plan& plan, int pipe) {
  const auto timeout = from_seconds(plan.timeout);
  set_proxy_timeout(from_seconds(plan.proxy_timeout));
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Whatever it leaves running must not hold the report's stream open.
  if (dup2(pipe, STDOUT_FILENO) < 0 || dup2(pipe, STDERR_FILENO) < 0) _exit(1);
  const Tell tell{[](const ProbeResult& result) { say(Saying::result, dump_json(result)); }};
  const auto work = [&] { try_job(job, timeout, tell); };
  try {
    require_spare_files();
    keeps_its_own_time(job.attempt) ? work() : with_time_limit(timeout, say_silence, work);
  } catch (const Stopped& stopped) {
    tell(stopped);
  } catch (const Skipped& skip) {
    say(Saying::skip, skip.detail);
  } catch (const Shortage& shortage) {
    say(Saying::want, shortage.detail);
  } catch (const std::exception&) {
    _exit(1);
  }
  say(Saying::end);
  _exit(0);
}

}  // namespace

std::optional<Task> start_task(const Job& job, const Plan& plan, std::span<const int> others) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  const pid_t process = fork();
  if (process == 0) {
    for (const int other : others) close(other);
    close(ends[0]);
    be_task(job, plan, ends[1]);
  }
  close(ends[1]);
  if (process > 0) return Task{process, ends[0]};
  close(ends[0]);
  return std::nullopt;
}

bool listen_to(Task& task) {
  char block[1024];
  const auto count = read(task.pipe, block, sizeof block);
  if (count > 0) task.said.append(block, static_cast<std::size_t>(count));
  return count > 0 && !task.said.ends_with(line_of(Saying::end));
}

Testimony end_task(const Task& task) {
  close(task.pipe);
  kill(-task.process, SIGKILL);
  kill(task.process, SIGKILL);
  waitpid(task.process, nullptr, 0);
  // Its children are ours now. The wait is bounded, since one may not take our signals.
  for (int pauses = 0; pauses < 20;) {
    const pid_t ended = waitpid(-task.process, nullptr, WNOHANG);
    if (ended < 0) break;
    if (ended > 0) continue;
    ++pauses;
    std::this_thread::sleep_for(1ms);
  }
  return read_testimony(task.said);
}

}  // namespace canary
