#pragma once

#include <filesystem>
#include <string>

#include "common/base/worker.hpp"
#include "correlator/store/postgres_process.hpp"

// A PostgreSQL cluster in the data directory, reached by a Unix socket alone. A thread of its own
// restarts it if it dies, and one that a crashed server left running is taken over. url() is safe
// on any thread.
namespace canary {

class PrivateCluster {
 public:
  // Returns once the cluster accepts connections. The caller holds the data directory's lock.
  explicit PrivateCluster(const std::filesystem::path& data_directory);
  ~PrivateCluster();

  [[nodiscard]] std::string url() const;

 private:
  void create();
  void end_predecessor();
  void start();
  void await_start();
  void stop();
  [[noreturn]] void fail(const std::string& what) const;

  std::filesystem::path directory_;
  std::filesystem::path log_;
  PostgresLauncher launcher_;
  pid_t server_ = 0;
  Worker keeper_;
};

}  // namespace canary
