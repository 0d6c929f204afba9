#include "launcher/containers/container.hpp"

#include <algorithm>
#include <set>

#include "common/base/address.hpp"
#include "common/base/text.hpp"
#include "common/model/report/markers.hpp"
#include "launcher/check/interruption.hpp"
#include "probe/loader/script.hpp"

namespace canary {
namespace {

constexpr std::size_t max_label_value_bytes = 240;

struct Entry {
  Sandbox sandbox;
  Helper helper;  // if it needs one
};

void throw_if_interrupted() {
  if (is_interrupted())
    throw std::runtime_error(interruption_text() + ".\nRun the check again, to its end.");
}

Sandbox running(const Container& container, ProbeKind probe, const Words& command) {
  return {.command = Words{container.tool.name} + container.exec + command,
          .probe = probe,
          .is_attached = true,
          .as_user = container.tool.as_user};
}

Sandbox running_probe(const Container& container, const std::string& path) {
  Words command{path, "--attached", "--as-workload"};
  if (container.keeps_user) command.emplace_back("--keep-user");
  return running(container, ProbeKind::native, command);
}

// These give each container a kernel of its own, or a part of one that no other can join.
bool has_own_kernel(const ContainerFacts& facts) {
  return facts.has_runtime("gvisor") || facts.has_runtime("kata") ||
         facts.has_runtime("firecracker");
}

Helper start_helper(const Container& container) {
  if (!has_own_kernel(container.facts)) return container.start_helper();
  throw Obstacle("Under the runtime '" + container.facts.runtime +
                 "', no other container can bring it in. Put canary-probe in the image, as "
                 "/canary-probe.");
}

Entry find_way_in(const Container& container) {
  const Words preflight{"sh", "-c", preflight_script(container.keeps_user)};
  const std::shared_ptr shell = container.tool.start(container.exec + preflight);
  throw_if_interrupted();
  if (shell->line == can_load_marker) {
    auto sandbox = running(container, ProbeKind::shell, preflight);
    sandbox.started = shell;
    return {sandbox};
  }
  shell->end();
  try {
    auto helper = start_helper(container);
    return {running_probe(container, helper.probe), std::move(helper)};
  } catch (const Obstacle& obstacle) {
    throw_if_interrupted();
    // This copy comes last, since it may be older than the server's.
    if (container.tool.call(container.exec + Words{"/canary-probe", "--share"})
            .output.starts_with(sharing_marker))
      return {running_probe(container, "/canary-probe")};
    if (!container.is_still_running()) throw Obstacle("It stopped before it could be probed.");
    if (shell->line == cannot_load_marker)
      throw Obstacle(std::string("Its shell has no way to run the probe. ") + obstacle.what());
    // Docker prints some of its errors on standard output, and a runtime's cause comes last.
    constexpr std::size_t most_shown = 90;
    auto complaint = last_line_of("no answer\n" + shell->line + "\n" + shell->errors);
    if (complaint.size() > most_shown) complaint.replace(0, complaint.size() - most_shown, "...");
    throw Obstacle(std::string("No shell could be run in it. ") + obstacle.what() +
                   " (sh: " + complaint + ")");
  }
}

}  // namespace

void Container::set_neighbours(const Words& addresses, const Words& own) {
  std::set<std::string> seen(own.begin(), own.end());
  for (const auto& address : addresses) {
    if (!Address::parse_ip(address) || !seen.insert(address).second) continue;
    if (neighbours.size() < max_network_addresses) {
      neighbours.push_back(address);
    } else {
      ++facts.neighbours_left_out;
    }
  }
}

std::optional<SharedProbe> SharedProbe::parse(const std::string& line, const std::string& file) {
  if (!line.starts_with(sharing_marker)) return std::nullopt;
  const auto words = split(trim(std::string_view(line).substr(sharing_marker.size())), ' ');
  if (words.empty() || !parse_integer(words.front())) return std::nullopt;
  // Never /proc/PID/exe: were the namespace not shared after all, that could be the workload.
  return SharedProbe{"/proc/" + std::string(words.front()) + "/root" + file,
                     {words.begin() + 1, words.end()}};
}

api::Verbatim<RunState> run_in(const Container& container, Launch launch,
                               api::OpenRunRequest request, const RunFunction& run) {
  for (const auto& [key, value] : container.labels)
    request.labels[key] = {printable(value, max_label_value_bytes)};
  request.neighbours = container.neighbours;
  request.declared_ports = container.declared_ports;
  auto& facts = request.container.emplace(container.facts);
  launch.interruption.defer(true);  // a helper must be removed
  launch.progress.on_status("Entering the container");
  Entry entry;
  try {
    if (facts.obstacle.empty()) entry = find_way_in(container);
  } catch (const Obstacle& obstacle) {
    facts.obstacle = obstacle.what();
  }
  throw_if_interrupted();
  entry.sandbox.lock = launch.sandbox.lock;
  launch.sandbox = entry.sandbox;
  auto state = run(launch, request);
  if (state.value.grade() == Grade::unresolved && facts.obstacle.empty() && !is_interrupted() &&
      !container.is_still_running())
    launch.progress.on_problem("the container stopped while it was being probed.");
  return state;
}

}  // namespace canary
