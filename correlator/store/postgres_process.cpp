#include "correlator/store/postgres_process.hpp"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "common/base/files.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

constexpr uid_t nobody = 65534;

bool write_to(const char* path, std::string_view text) {
  const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  return write(file.get(), text.data(), text.size()) > 0;
}

// Under `unshare -r` root is the only user there is. A nested namespace gives it another number.
bool rename_root() {
  return unshare(CLONE_NEWUSER) == 0 && write_to("/proc/self/setgroups", "deny") &&
         write_to("/proc/self/uid_map", "65534 0 1") && write_to("/proc/self/gid_map", "65534 0 1");
}

}  // namespace

fs::path find_postgres(const std::optional<std::string>& version) {
  std::vector<fs::path> places;
  for (int major = 30; major >= 14; --major) {
    const auto number = std::to_string(major);
    if (version && *version != number) continue;
    places.emplace_back("/usr/lib/postgresql/" + number + "/bin");
    places.emplace_back("/usr/pgsql-" + number + "/bin");
  }
  const char* path = std::getenv("PATH");
  for (const auto place : split(path != nullptr ? path : "", ':')) places.emplace_back(place);
  for (const auto& place : places) {
    if (access((place / "initdb").c_str(), X_OK) == 0) return fs::absolute(place);
  }
  throw std::runtime_error("cannot find initdb of PostgreSQL " + version.value_or("14 or later") +
                           ".\nInstall the package postgresql, or set database.url.");
}

PostgresLauncher::PostgresLauncher(const fs::path& directory,
                                   const std::optional<std::string>& version)
    : programs_(find_postgres(version)) {
  make_private_directory(directory);
  directory_ = Descriptor(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory_) throw_errno("cannot open " + directory.string());
  if (geteuid() != 0) return;

  const passwd* postgres = getpwnam("postgres");
  user_ = postgres != nullptr ? postgres->pw_uid : nobody;
  group_ = postgres != nullptr ? postgres->pw_gid : nobody;
  struct stat before{};
  fstat(directory_.get(), &before);
  can_switch_ = fchown(directory_.get(), user_, group_) == 0;
  if (!can_switch_ || before.st_uid == user_) return;
  // Root has copied or restored it.
  for (const auto& entry : fs::recursive_directory_iterator(directory)) {
    if (lchown(entry.path().c_str(), user_, group_) != 0) {
      throw_errno("cannot hand over " + entry.path().string());
    }
  }
}

std::string PostgresLauncher::short_path() const {
  return "/proc/self/fd/" + std::to_string(directory_.get());
}

pid_t PostgresLauncher::start(const std::string& program, std::vector<std::string> arguments,
                              const fs::path& log) const {
  arguments.insert(arguments.begin(), programs_ / program);
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (auto& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  const auto output = open_file(log, O_WRONLY | O_CREAT | O_APPEND);

  const pid_t child = fork();
  if (child < 0) throw_errno("cannot start " + program);
  if (child == 0) become_child(pointers.data(), fileno(output.get()));
  return child;
}

// Between fork and exec: system calls only.
void PostgresLauncher::become_child(char* const* arguments, int log) const {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setsid();  // Ctrl-C is for us: we stop the database after the last shipment
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  fcntl(directory_.get(), F_SETFD, 0);
  const bool unprivileged =
      user_ == 0 ||
      (can_switch_ ? setgroups(0, nullptr) == 0 && setgid(group_) == 0 && setuid(user_) == 0
                   : rename_root());
  prctl(PR_SET_PDEATHSIG, SIGINT);
  char locale[] = "LC_ALL=C";
  char* environment[] = {locale, nullptr};
  if (unprivileged && chdir("/") == 0) execve(arguments[0], arguments, environment);
  constexpr std::string_view failure = "cannot run PostgreSQL as an unprivileged user\n";
  _exit(write(STDERR_FILENO, failure.data(), failure.size()) > 0 ? 126 : 127);
}

}  // namespace canary
