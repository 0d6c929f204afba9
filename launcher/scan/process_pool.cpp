#include "launcher/scan/process_pool.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace canary {

ProcessPool::~ProcessPool() {
  interrupt();
  for (auto& process : running_) process.pipe.reset();
  for (const auto& process : running_) waitpid(process.id, nullptr, 0);
}

void ProcessPool::start(std::size_t job, const std::function<std::string()>& work) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  OpenFile reading(fdopen(ends[0], "r"), std::fclose);
  const OpenFile writing(fdopen(ends[1], "w"), std::fclose);
  const pid_t child = fork();
  if (child < 0) throw_errno("cannot start a process");
  if (child > 0) return running_.push_back({child, std::move(reading), {job}});

  prctl(PR_SET_PDEATHSIG, SIGTERM);
  reading.reset();
  running_.clear();
  try {
    const auto output = work();
    static_cast<void>(std::fwrite(output.data(), 1, output.size(), writing.get()));
    _exit(std::fflush(writing.get()) == 0 ? 0 : 1);
  } catch (...) {
    _exit(1);  // it must not unwind into its copy of the caller
  }
}

std::vector<ProcessPool::Result> ProcessPool::await(Duration limit) {
  std::vector<pollfd> pipes;
  for (const auto& process : running_) pipes.push_back({fileno(process.pipe.get()), POLLIN, 0});
  poll(pipes.data(), pipes.size(), static_cast<int>(limit / 1ms));
  std::vector<Result> ended;
  auto process = running_.begin();
  for (const auto& pipe : pipes) {
    char block[65536];
    const auto count = pipe.revents == 0 ? -1 : read(pipe.fd, block, sizeof block);
    if (count > 0) process->result.output.append(block, static_cast<std::size_t>(count));
    if (count != 0) {
      ++process;
      continue;
    }
    waitpid(process->id, nullptr, 0);
    ended.push_back(std::move(process->result));
    process = running_.erase(process);
  }
  return ended;
}

void ProcessPool::interrupt() const {
  for (const auto& process : running_) kill(process.id, SIGTERM);
}

}  // namespace canary
