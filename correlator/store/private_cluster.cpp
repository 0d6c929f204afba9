#include "correlator/store/private_cluster.hpp"

#include <libpq-fe.h>
#include <sys/wait.h>

#include <csignal>

#include "common/base/files.hpp"
#include "common/base/log.hpp"
#include "common/base/text.hpp"
#include "common/base/time.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

constexpr auto start_limit = 120s;  // recovery after a crash takes time
constexpr auto stop_limit = 30s;

std::optional<std::string> version_in(const fs::path& directory) {
  const auto file = directory / "data/PG_VERSION";
  if (!fs::exists(file)) return std::nullopt;
  return std::string(trim(read_file(file)));
}

// Every process of a cluster works in its data directory. A process id in a lock file proves
// nothing: after a reboot it may be anyone's.
std::vector<pid_t> processes_in(const fs::path& data) {
  std::vector<pid_t> found;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const auto id = parse_integer(entry.path().filename().string());
    if (id && fs::equivalent(entry.path() / "cwd", data, gone) &&
        fs::read_symlink(entry.path() / "exe", gone).filename().string().starts_with("postgres")) {
      found.push_back(static_cast<pid_t>(*id));
    }
  }
  return found;
}

}  // namespace

PrivateCluster::PrivateCluster(const fs::path& data_directory)
    : directory_(data_directory / "postgres"),
      log_(data_directory / "postgres.log"),
      launcher_(directory_, version_in(directory_)) {
  if (!version_in(directory_)) create();
  start();
  await_start();
  keeper_.start("private database", [this] {
    if (server_ == 0 || waitpid(server_, nullptr, WNOHANG) == server_) {
      log_warning("the private database stopped; starting it again (see {})", log_.string());
      server_ = 0;
      start();
    }
    return 500ms;
  });
}

PrivateCluster::~PrivateCluster() {
  keeper_.stop();
  stop();
}

std::string PrivateCluster::url() const {
  return "host=" + launcher_.short_path() + " port=5432 user=canary dbname=postgres";
}

// Under another name until it is whole, so that a crash leaves nothing that looks like a cluster.
void PrivateCluster::create() {
  const auto draft = "new-" + std::to_string(to_micros(wall_clock()));
  for (const auto& entry : fs::directory_iterator(directory_)) {
    std::error_code still_in_use;
    if (entry.path().filename().string().starts_with("new-")) fs::remove_all(entry, still_in_use);
  }
  const pid_t initdb = launcher_.start(
      "initdb",
      {"--pgdata", launcher_.short_path() + "/" + draft, "--username=canary", "--auth-local=trust",
       "--auth-host=reject", "--encoding=UTF8", "--no-locale", "--data-checksums"},
      log_);
  int status = 0;
  if (waitpid(initdb, &status, 0) != initdb || status != 0) fail("initdb failed");
  fs::rename(directory_ / draft, directory_ / "data");
  sync_directory(directory_);
}

void PrivateCluster::end_predecessor() {
  const auto data = directory_ / "data";
  const auto until = boot_clock() + stop_limit;
  // An immediate shutdown: what was committed is in the write-ahead log.
  for (auto left = processes_in(data); !left.empty(); left = processes_in(data)) {
    if (boot_clock() > until) fail("the private database of an earlier start does not stop");
    for (const pid_t process : left) kill(process, SIGQUIT);
    std::this_thread::sleep_for(50ms);
  }
  fs::remove(data / "postmaster.pid");
  fs::remove(directory_ / ".s.PGSQL.5432.lock");
}

void PrivateCluster::start() {
  end_predecessor();
  const auto path = launcher_.short_path();
  // Statements are kept out of its log, because they hold tokens. Each checkpoint makes it write
  // whole pages again, and max_wal_size still brings one on under load.
  server_ = launcher_.start(
      "postgres",
      {"-D", path + "/data", "-k", path, "-p", "5432",
       "--listen_addresses=", "--log_min_error_statement=panic", "--log_error_verbosity=terse",
       "--log_checkpoints=off", "--checkpoint_timeout=15min", "--dynamic_shared_memory_type=mmap"},
      log_);
}

void PrivateCluster::await_start() {
  const auto until = boot_clock() + start_limit;
  while (PQping(url().c_str()) != PQPING_OK) {
    if (waitpid(server_, nullptr, WNOHANG) == server_) fail("the private database did not start");
    if (boot_clock() > until) {
      stop();
      fail("the private database is not ready after two minutes");
    }
    std::this_thread::sleep_for(20ms);
  }
}

void PrivateCluster::stop() {
  if (server_ == 0) return;
  kill(server_, SIGINT);
  waitpid(server_, nullptr, 0);
}

void PrivateCluster::fail(const std::string& what) const {
  const auto log = read_file_end(log_, mebibyte);
  const auto lines = split(trim(log), '\n');
  const auto last = lines.size() > 1 ? std::string(lines[lines.size() - 2]) + " " : "";
  throw std::runtime_error(what + ": " + last + std::string(lines.back()) + "\nSee " +
                           log_.string() + ", or set database.url to use another server.");
}

}  // namespace canary
