#include "common/base/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <system_error>
#include <thread>
#include <utility>

#include "common/base/files.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

constexpr auto grace_before_kill = 1s;

struct Pipe {
  Pipe() {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
    reading.reset(fdopen(ends[0], "r"));
    writing.reset(fdopen(ends[1], "w"));
  }
  OpenFile reading{nullptr, std::fclose};
  OpenFile writing{nullptr, std::fclose};
};

int number_of(const OpenFile& end) { return end ? fileno(end.get()) : -1; }

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// Not posix_spawn, which uses clone3: some seccomp filters kill a process for that.
pid_t spawn(const ChildSpec& spec, Pipe& input, Pipe& output, Pipe& errors) {
  auto command = spec.command;
  auto environment = spec.environment;
  const auto arguments = pointers_to(command);
  const auto variables = pointers_to(environment);
  Pipe failure;
  int error = 0;
  const pid_t child = fork();
  if (child < 0) throw_errno("cannot run " + command.at(0));
  if (child == 0) {
    dup2(number_of(input.reading), STDIN_FILENO);
    dup2(spec.output_to_stderr ? STDERR_FILENO : number_of(output.writing), STDOUT_FILENO);
    if (!spec.output_to_stderr) dup2(number_of(errors.writing), STDERR_FILENO);
    if (number_of(input.reading) == STDIN_FILENO) fcntl(STDIN_FILENO, F_SETFD, 0);
    static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
    execvpe(arguments[0], arguments.data(), variables.data());
    error = errno;
    _exit(write(number_of(failure.writing), &error, sizeof error) < 0 ? 1 : 127);
  }
  failure.writing.reset();
  if (TEMP_FAILURE_RETRY(read(number_of(failure.reading), &error, sizeof error)) > 0) {
    waitpid(child, nullptr, 0);
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  }

  for (auto* theirs : {&input.reading, &output.writing, &errors.writing}) theirs->reset();
  for (auto* ours : {&input.writing, &output.reading, &errors.reading}) {
    fcntl(number_of(*ours), F_SETFL, O_NONBLOCK);
  }
  return child;
}

// One read takes all that a pipe of the usual size can hold.
void forward_output(OpenFile& end, const std::function<void(std::string_view)>& to) {
  if (!end) return;
  char block[65536];
  const auto count = read(number_of(end), block, sizeof block);
  if (count > 0) to({block, static_cast<std::size_t>(count)});
  if (count == 0) end.reset();
}

void feed(OpenFile& end, std::string& unsent, const ChildSpec& spec) {
  if (!end) return;
  const auto count = unsent.empty() ? 0 : write(number_of(end), unsent.data(), unsent.size());
  if (count < 0 && errno != EAGAIN) return end.reset();
  if (count > 0) unsent.erase(0, static_cast<std::size_t>(count));
  if (!unsent.empty()) return;
  auto more = spec.more_input();
  if (!more) return end.reset();
  unsent = std::move(*more);
}

// Returns whether the child has ended.
bool reap(const ChildSpec& spec, pid_t child, int& status) {
  for (;;) {
    const auto ended = waitpid(spec.reaps_orphans ? -1 : child, &status, WNOHANG);
    if (ended < 0) throw_errno("cannot wait for " + spec.command[0]);
    if (ended == 0 || ended == child) return ended == child;
  }
}

// The processes that have not ended, by their parents.
std::multimap<pid_t, pid_t> process_table() {
  std::multimap<pid_t, pid_t> table;
  std::error_code ignored;
  // The /proc of another PID namespace has numbers that mean other processes here.
  if (std::filesystem::read_symlink("/proc/self", ignored) != std::to_string(getpid()))
    return table;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto process = parse_integer(entry.path().filename().string());
    if (!process) continue;
    try {
      // "PID (NAME) STATE PARENT ...", in which NAME may hold anything.
      const auto stat = read_file(entry.path() / "stat");
      const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
      if (fields.size() > 2 && fields[1] != "Z")
        table.emplace(parse_integer(fields[2]).value_or(0), *process);
    } catch (const std::system_error&) {
      continue;  // it has just ended
    }
  }
  return table;
}

ChildEnd attend(const ChildSpec& spec, pid_t child, OpenFile& input, OpenFile& output,
                OpenFile& errors) {
  spec.on_start(child);
  const auto until = boot_clock() + spec.limit;
  auto unsent = spec.input;
  feed(input, unsent, spec);
  ChildEnd end;
  int status = 0;
  for (bool running = true; running;) {
    pollfd events[] = {{unsent.empty() ? -1 : number_of(input), POLLOUT, 0},
                       {number_of(output), POLLIN, 0},
                       {number_of(errors), POLLIN, 0}};
    poll(events, 3, output ? static_cast<int>(spec.tick.count()) : 2);
    running = !reap(spec, child, status);
    const bool is_cancelled = running && spec.is_cancelled();  // first, so that no output is lost
    forward_output(output, spec.on_output);
    forward_output(errors, spec.on_error_output);
    feed(input, unsent, spec);  // last, since the output may call for more
    if (is_cancelled) {
      kill(child, SIGTERM);
      return {.status = 128 + SIGTERM};
    }
    if (!running || boot_clock() < until) continue;
    if (!end.timed_out) kill(child, SIGTERM);
    if (boot_clock() > until + grace_before_kill) kill(child, SIGKILL);
    end.timed_out = true;
  }
  end.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return end;
}

}  // namespace

ChildEnd run_child(const ChildSpec& spec) {
  Pipe input;
  Pipe output;
  Pipe errors;
  const pid_t child = spawn(spec, input, output, errors);
  return attend(spec, child, input.writing, output.reading, errors.reading);
}

BackgroundChild::BackgroundChild(const ChildSpec& spec) {
  constexpr std::size_t max_bytes = 65536;
  Pipe input;
  Pipe output;
  Pipe error_output;
  id_ = spawn(spec, input, output, error_output);
  const auto until = boot_clock() + spec.limit;
  std::string printed;
  while ((output.reading || error_output.reading) && printed.find('\n') == std::string::npos &&
         printed.size() + errors.size() < max_bytes && boot_clock() < until &&
         !spec.is_cancelled()) {
    pollfd events[] = {{number_of(output.reading), POLLIN, 0},
                       {number_of(error_output.reading), POLLIN, 0}};
    poll(events, 2, static_cast<int>(spec.tick.count()));
    forward_output(output.reading, [&](std::string_view bytes) { printed += bytes; });
    forward_output(error_output.reading, [&](std::string_view bytes) { errors += bytes; });
  }
  line = printed.substr(0, printed.find('\n'));
  for (auto* pipe : {&input.writing, &output.reading, &error_output.reading})
    pipes_.push_back(std::move(*pipe));
}

ChildEnd BackgroundChild::resume(const ChildSpec& spec) {
  auto pipes = std::exchange(pipes_, {});
  return attend(spec, id_, pipes.at(0), pipes.at(1), pipes.at(2));
}

bool BackgroundChild::end() {
  if (pipes_.empty()) return false;
  pipes_.front().reset();
  int status = -1;  // it stays so if another call has reaped the process
  for (const auto kill_at = boot_clock() + 5s; waitpid(id_, &status, WNOHANG) == 0;) {
    if (boot_clock() > kill_at) kill(id_, SIGKILL);
    std::this_thread::sleep_for(5ms);
  }
  pipes_.clear();
  return status == 0;
}

Descendants::Descendants() {
  siginfo_t unused{};
  if (waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0) inherited_ = running_processes();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

std::vector<pid_t> Descendants::running_processes() const {
  const auto table = process_table();
  const std::lock_guard lock(mutex_);
  std::vector<pid_t> found{getpid()};
  for (std::size_t i = 0; i < found.size() && i <= table.size(); ++i) {
    for (auto [next, last] = table.equal_range(found[i]); next != last; ++next) {
      if (std::ranges::count(inherited_, next->second) == 0) found.push_back(next->second);
    }
  }
  found.erase(found.begin());
  return found;
}

void Descendants::exclude(const std::function<void()>& work) {
  const auto before = running_processes();
  work();
  const auto table = process_table();
  const std::lock_guard lock(mutex_);
  for (auto [next, last] = table.equal_range(getpid()); next != last; ++next) {
    if (std::ranges::count(before, next->second) == 0) inherited_.push_back(next->second);
  }
}

void Descendants::end() const {
  auto left = running_processes();
  for (const auto process : left) kill(process, SIGTERM);
  // The loop is bounded because we cannot signal another user's process, as under sudo.
  const auto kill_at = boot_clock() + grace_before_kill;
  for (int kills = 0; !left.empty() && kills < 25;) {
    std::this_thread::sleep_for(20ms);
    left = running_processes();
    if (boot_clock() < kill_at) continue;
    for (const auto process : left) kill(process, SIGKILL);
    ++kills;
  }
}

std::vector<std::string> environment_without(std::initializer_list<std::string_view> names) {
  std::vector<std::string> kept;
  // clearenv() leaves no array at all.
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (std::ranges::count(names, variable.substr(0, variable.find('='))) == 0) {
      kept.emplace_back(variable);
    }
  }
  return kept;
}

}  // namespace canary
