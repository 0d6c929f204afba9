#include "probe/discovery/image_tools.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <system_error>
#include <utility>

#include "common/base/child.hpp"
#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "common/net/refusal.hpp"
#include "common/net/socket.hpp"
#include "probe/discovery/program_waits.hpp"
#include "probe/engine/attempt_result.hpp"

namespace canary {
namespace {

constexpr std::size_t max_output_bytes = 1U << 18U;
constexpr auto tool_tick = 100ms;
constexpr int cannot_run = 126;

volatile std::sig_atomic_t is_terminated = 0;

// How other programs say that they ran out of processes, files or memory. Their exit status does
// not tell that from a refused connection, so their messages are the only evidence.
constexpr std::string_view resource_errors[] = {"fork:",
                                                "annot fork",
                                                "ut of memory",
                                                "allocate memory",
                                                "malloc",
                                                "EMFILE",
                                                "ENOMEM",
                                                "many open files",
                                                "MemoryError",
                                                "No buffer space",
                                                "nsufficient random"};
constexpr std::string_view thread_errors[] = {"thread failed", "uv_thread_create",
                                              "pthread_create"};

// Docker's seccomp filter before 20.10.10 forbids them. A workload cannot start threads there
// either, so a tool that fails for that reason has not run out of anything.
bool are_threads_forbidden() { return syscall(SYS_clone3, nullptr, 0) < 0 && errno == EPERM; }

bool ran_out_of_resources(const ToolRun& ran) {
  if (ran.status == 128 + SIGKILL) return true;
  if (ran.status == 0) return false;
  const auto printed = [&](std::string_view words) {
    return ran.errors.find(words) != std::string::npos;
  };
  return std::ranges::any_of(resource_errors, printed) ||
         (std::ranges::any_of(thread_errors, printed) && !are_threads_forbidden());
}

bool is_busy(pid_t process) {
  const auto stat = start_of_file("/proc/" + std::to_string(process) + "/stat", 512);
  const auto name_end = stat.rfind(") ");
  return name_end != std::string::npos && (stat[name_end + 2] == 'R' || stat[name_end + 2] == 'D');
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  auto environment = environment_without({});
  std::erase_if(environment, [&](const std::string& entry) {
    return variables.contains(entry.substr(0, entry.find('=')));
  });
  for (const auto& [name, value] : variables) environment.push_back(name + "=" + value);
  return environment;
}

}  // namespace

std::string find_program(const std::string& name) {
  const auto can_run = [](const std::string& path) {
    std::error_code ignored;
    return access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path, ignored);
  };
  if (name.find('/') != std::string::npos) return can_run(name) ? name : "";
  const auto directories = environment_variable("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
  for (const auto directory : split(directories, ':')) {
    auto path = (directory.empty() ? "." : std::string(directory)) + "/" + name;
    if (can_run(path)) return path;
  }
  return "";
}

void require_spare_files() {
  int spare[8];
  for (auto& one : spare) one = dup(STDOUT_FILENO);
  if (std::ranges::count_if(spare, [](int one) { return close(one) != 0; }) > 0)
    throw OutOfResources{"too few files may be open"};
}

std::string start_of_file(const std::string& path, std::size_t max_bytes) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && is_out_of_resources(errno)) throw OutOfResources{"cannot open a file"};
  std::string text;
  char block[4096];
  for (ssize_t count = 0;
       text.size() < max_bytes && (count = read(file.get(), block, sizeof block)) > 0;)
    text.append(block, static_cast<std::size_t>(count));
  return text.substr(0, max_bytes);
}

std::vector<std::string> entries_of(const std::string& directory, std::size_t max_count) {
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end;
       !error && entry != end && paths.size() < max_count; entry.increment(error)) {
    paths.push_back(entry->path());
  }
  return paths;
}

std::vector<std::string> split_words(const std::string& line) {
  std::istringstream words(line);
  return {std::istream_iterator<std::string>(words), {}};
}

bool ToolRun::mentions(std::string_view words) const {
  return output.find(words) != std::string::npos || errors.find(words) != std::string::npos;
}

ToolRun run_tool(std::vector<std::string> command, Duration timeout,
                 const std::map<std::string, std::string>& variables) {
  const auto name = std::exchange(command.at(0), find_program(command.at(0)));
  ToolRun ran;
  const auto keep_in = [](std::string& text) {
    return [&text](std::string_view bytes) {
      text += bytes.substr(0, max_output_bytes - text.size());
    };
  };
  pid_t process = 0;
  auto last = boot_clock();
  ProgramWait wait;
  const auto is_out_of_time = [&] {
    const auto now = boot_clock();
    // A freeze of any length counts as two ticks.
    const auto step = std::min<Duration>(now - std::exchange(last, now), 2 * tool_tick);
    (is_busy(process) ? ran.busy : ran.slept) += step;
    ran.timed_out = ran.slept >= timeout || wait.may_stop(process, ran.slept);
    return ran.timed_out || ran.output.size() == max_output_bytes || is_terminated != 0;
  };
  // With SIGCHLD ignored, the program could not be waited for.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  try {
    ran.status = run_child({.command = command,
                            .environment = environment_with(variables),
                            .limit = 24h,
                            .tick = tool_tick,
                            .on_start = [&](pid_t child) { process = child; },
                            .on_output = keep_in(ran.output),
                            .on_error_output = keep_in(ran.errors),
                            .is_cancelled = is_out_of_time})
                     .status;
  } catch (const std::system_error& error) {
    if (is_out_of_resources(error.code().value())) throw OutOfResources{"cannot start " + name};
    return {.status = cannot_run};
  }
  if (is_terminated != 0 || ran_out_of_resources(ran))
    throw OutOfResources{name + " was killed, or ran out of processes, files or memory"};
  return ran;
}

ScratchDirectory::ScratchDirectory() {
  static_cast<void>(std::signal(SIGTERM, [](int /*number*/) { is_terminated = 1; }));
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  for (const auto& parent :
       {std::string("/tmp"), environment_variable("TMPDIR").value_or("/var/tmp"),
        std::string("/dev/shm")}) {
    path_ = parent + "/canary-probe.XXXXXX";
    if (mkdtemp(path_.data()) != nullptr) return;
  }
  path_.clear();
}

ScratchDirectory::~ScratchDirectory() {
  // A program that was just told to end may still be writing there.
  std::error_code error;
  for (int tries = 0; tries < 20 && !path_.empty(); ++tries) {
    std::filesystem::remove_all(path_, error);
    if (!error) break;
    usleep(50'000);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  static_cast<void>(std::signal(SIGTERM, SIG_DFL));
  if (is_terminated != 0) static_cast<void>(std::raise(SIGTERM));
}

}  // namespace canary
