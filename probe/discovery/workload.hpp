#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

// Finds the workload among a container's processes. An engine starts the probe with the container's
// configured user and variables, but an entry point may have changed both before it ran the
// workload. For a process with one thread.
namespace canary {

struct ContainerProcess {
  pid_t id = 0;
  pid_t parent = 0;
  std::string name;
  uid_t user = 0;
  bool is_new = false;  // it started in the last seconds
};

// The processes that stand for the workload. Those that only start, supervise or wait for others do
// not, unless there is nothing else. Nor does another probe, or what an engine has just run as
// root, such as a health check. A pure function.
std::vector<ContainerProcess> workload_among(const std::vector<ContainerProcess>& all);

// If this process is root and the whole workload has one other user, it takes that user, with its
// groups and capabilities. `keeps_user` leaves that out. It then takes the variables of its user's
// processes.
void join_workload(bool keeps_user);

// The workload's users other than this process's, as join_workload() found them.
std::vector<std::string> users_not_probed();

}  // namespace canary
