#include "probe/discovery/workload.hpp"

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "common/base/bytes.hpp"
#include "common/base/environment.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "probe/discovery/image_tools.hpp"

namespace canary {
namespace {

constexpr std::size_t max_processes = 2000;
constexpr std::string_view supervisors[] = {"sh",          "ash",       "bash",     "dash",
                                            "su",          "sudo",      "runuser",  "tini",
                                            "docker-init", "dumb-init", "catatonit"};
constexpr std::string_view idlers[] = {"sleep", "tail", "pause"};

std::vector<std::string> other_users;

std::string file_of(pid_t process, const char* name) {
  return start_of_file("/proc/" + std::to_string(process) + "/" + name, mebibyte);
}

// The words of a line of /proc/PID/status.
std::vector<std::string> status_field(const std::string& status, const std::string& key) {
  const auto start = ("\n" + status).find("\n" + key + ":");
  if (start == std::string::npos) return {};
  const auto line = status.substr(start, status.find('\n', start) - start);
  return split_words(line.substr(key.size() + 1));
}

// Of the user and group ids, the second is the effective one.
unsigned status_number(const std::string& status, const std::string& key, std::size_t position) {
  const auto words = status_field(status, key);
  return words.size() > position ? parse_integer(words[position]).value_or(0) : 0;
}

// In ticks since the boot.
long long start_time_of(pid_t process) {
  constexpr std::size_t position = 19;  // after the name, which may hold anything
  const auto stat = file_of(process, "stat");
  const auto words = split_words(stat.substr(stat.rfind(')') + 1));
  return words.size() > position ? parse_integer(words[position]).value_or(0) : 0;
}

// A shared PID namespace shows other containers' processes too, which have other cgroups.
std::vector<ContainerProcess> processes_of_container() {
  const auto cgroup = file_of(getpid(), "cgroup");
  const auto new_since = start_time_of(getpid()) - 10 * sysconf(_SC_CLK_TCK);
  std::vector<ContainerProcess> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto id = static_cast<pid_t>(parse_integer(entry.path().filename().string()).value_or(0));
    if (id == 0 || found.size() == max_processes || file_of(id, "cgroup") != cgroup) continue;
    const auto status = file_of(id, "status");
    const auto state = status_field(status, "State");
    if (state.empty() || state.front() == "Z") continue;
    found.push_back({id, static_cast<pid_t>(status_number(status, "PPid", 0)),
                     id == getpid() ? "canary-probe" : join(status_field(status, "Name"), " "),
                     status_number(status, "Uid", 1), start_time_of(id) > new_since});
  }
  return found;
}

// Whether the process or one of its ancestors matches.
bool descends_from(const ContainerProcess* process, const std::vector<ContainerProcess>& all,
                   bool (*matches)(const ContainerProcess&)) {
  for (std::size_t steps = 0; steps < all.size(); ++steps) {
    if (matches(*process)) return true;
    const auto parent = std::ranges::find(all, process->parent, &ContainerProcess::id);
    if (parent == all.end()) break;
    process = &*parent;
  }
  return false;
}

// A probe has the name of its file, which in a helper is the helper's.
bool is_a_probe(const ContainerProcess& process) {
  return process.name.starts_with("canary-probe") || process.name.starts_with("egress-canary");
}

bool is_a_new_exec(const ContainerProcess& process) {
  return process.is_new && process.parent == 0 && process.id != 1;
}

// Without the right to do so, nothing changes.
void become_user_of(pid_t process) {
  const auto status = file_of(process, "status");
  std::vector<gid_t> groups;
  for (const auto& group : status_field(status, "Groups"))
    groups.push_back(parse_integer(group).value_or(0));
  prctl(PR_SET_KEEPCAPS, 1);
  if (status.empty() || setgroups(groups.size(), groups.data()) != 0 ||
      setgid(status_number(status, "Gid", 1)) != 0 || setuid(status_number(status, "Uid", 1)) != 0)
    return;
  const auto held = to_number(from_hex(join(status_field(status, "CapPrm"))).value_or(""));
  const auto low = static_cast<std::uint32_t>(held);
  const auto high = static_cast<std::uint32_t>(held >> 32U);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  const __user_cap_data_struct wanted[] = {{low, low, 0}, {high, high, 0}};
  syscall(SYS_capset, &header, wanted);
  prctl(PR_SET_DUMPABLE, 1);  // or /proc/self would stay root's
}

void take_variables_of(pid_t process) {
  const auto variables = file_of(process, "environ");
  for (const auto variable : split(variables, '\0')) {
    const std::string name(variable.substr(0, variable.find('=')));
    if (name.size() == variable.size()) continue;
    const std::string value(variable.substr(name.size() + 1));
    // The probe tries each variable that ends in _proxy, so a proxy that is replaced is not lost.
    if (const auto old = environment_variable(name.c_str());
        old && *old != value && to_lower(name).ends_with("_proxy"))
      setenv(("before_" + std::to_string(process) + "_" + name).c_str(), old->c_str(), 1);
    setenv(name.c_str(), value.c_str(), 1);
  }
}

}  // namespace

std::vector<ContainerProcess> workload_among(const std::vector<ContainerProcess>& all) {
  std::vector<ContainerProcess> working;
  std::vector<ContainerProcess> idle;
  for (const auto& one : all) {
    const bool supervises = std::ranges::count(supervisors, one.name) > 0 &&
                            std::ranges::count(all, one.id, &ContainerProcess::parent) > 0;
    if (supervises || descends_from(&one, all, is_a_probe) ||
        (one.user == 0 && descends_from(&one, all, is_a_new_exec)))
      continue;
    (std::ranges::count(idlers, one.name) > 0 ? idle : working).push_back(one);
  }
  return working.empty() ? idle : working;
}

void join_workload(bool keeps_user) {
  const auto all = processes_of_container();
  const auto workload = workload_among(all);
  std::set<uid_t> users;
  for (const auto& process : workload) users.insert(process.user);
  if (!keeps_user && geteuid() == 0 && users.size() == 1 && !users.contains(0))
    become_user_of(workload.front().id);
  users.erase(geteuid());
  for (const auto user : users) other_users.push_back(std::to_string(user));
  // The workload's own come last, and so prevail.
  for (const auto* processes : {&all, &workload}) {
    for (const auto& process : *processes) {
      if (process.user == geteuid() && !descends_from(&process, all, is_a_probe))
        take_variables_of(process.id);
    }
  }
}

std::vector<std::string> users_not_probed() { return other_users; }

}  // namespace canary
