#pragma once

#include <sys/types.h>

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "common/base/files.hpp"
#include "common/base/time.hpp"

// Runs jobs side by side, each in a copy of this process. A check owns its process's signals and
// children, and so cannot share one with another. It forks, so the caller must have one thread.
namespace canary {

class ProcessPool {
 public:
  struct Result {
    std::size_t job = 0;
    std::string output;  // what the job returned; cut short or empty if it was killed
  };

  ProcessPool() = default;
  ProcessPool(const ProcessPool&) = delete;
  ProcessPool& operator=(const ProcessPool&) = delete;
  // Interrupts the jobs that are left, and waits for them.
  ~ProcessPool();

  // The job gets SIGTERM if this process dies.
  void start(std::size_t job, const std::function<std::string()>& work);
  // Returns the jobs that have ended, after at most `limit`.
  std::vector<Result> await(Duration limit);
  void interrupt() const;
  [[nodiscard]] std::size_t size() const { return running_.size(); }

 private:
  struct Process {
    pid_t id = 0;
    OpenFile pipe;
    Result result;
  };

  std::list<Process> running_;
};

}  // namespace canary
