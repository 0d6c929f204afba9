#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "launcher/check/check.hpp"
#include "launcher/containers/tool.hpp"

// A container that the user named, whether an engine or Kubernetes runs it, and how the probe gets
// into it. For one thread at a time.
//
// The probe always runs in the container itself, so it has the workload's network, variables, user,
// capabilities, files and cgroup. If the loader cannot bring it in, a helper container joins the
// container's PID namespace, and the container runs the helper's copy through /proc.
namespace canary {

using Labels = std::map<std::string, std::string>;

// A helper that shares its copy of the probe for as long as this object lasts.
struct Helper {
  std::string probe;  // the copy's path in the container
  std::shared_ptr<void> lifetime;
};

// Why the probe cannot be brought in, as a sentence or two for the verdict.
struct Obstacle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Container {
  Labels labels;
  ContainerFacts facts;  // with an obstacle if it is not running
  Words neighbours;
  PortSet declared_ports;   // TCP ports that it or its neighbours say they listen on
  bool keeps_user = false;  // the caller chose one
  Tool tool;
  Words exec;  // the arguments with which `tool` runs further ones there, with standard input
  // Throws an Obstacle if no helper can be started, or the container cannot run its copy.
  std::function<Helper()> start_helper;
  std::function<bool()> is_still_running;

  // Keeps the first addresses, as many as a run may try.
  void set_neighbours(const Words& addresses, const Words& own);
};

// One of the containers that a scan checks.
struct ListedContainer {
  std::string name;  // as it is shown
  Labels labels;
  Words networks;  // those on which it has neighbours to resolve by ARP
  std::function<Container()> inspect;
};

struct ContainerList {
  std::vector<ListedContainer> containers;
  std::map<std::string, std::size_t> network_sizes;  // with the members that are not listed
};

// What `canary-probe --share` said.
struct SharedProbe {
  std::string path;  // of `file`, as the rest of the PID namespace sees it
  Words owners;      // UID:GID

  static std::optional<SharedProbe> parse(const std::string& line, const std::string& file);
};

// Finds a way in, and calls `run`, a check or a watch, with that in place of the launch's COMMAND.
// If there is none, the run is opened all the same, and its verdict says why it is UNRESOLVED.
api::Verbatim<RunState> run_in(const Container& container, Launch launch,
                               api::OpenRunRequest request, const RunFunction& run);

}  // namespace canary
