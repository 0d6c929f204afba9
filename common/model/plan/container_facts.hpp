#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/base/json.hpp"

// What a container engine or Kubernetes reports about the container that a run is of. The launcher
// asks for it, so the sandbox has no say. Plain values and pure functions: safe on any thread.
namespace canary {

struct ContainerFacts {
  std::string engine;   // "docker", "podman" or "kubernetes"
  std::string runtime;  // for a pod, its runtime class, or "default"
  // "none", "host", "pod", "internal" if every network is, or else a network's driver.
  std::string network_mode;
  std::vector<std::string> networks;  // their names
  std::string image_digest;
  bool privileged = false;
  std::vector<std::string> other_containers;  // of its pod, which this run does not probe
  std::size_t neighbours_left_out = 0;        // addresses beyond the number that a run may try
  std::string obstacle;                       // why no probe can run there; empty if one can

  // Whether a policy or a caller means this runtime by `name`, as "gvisor" means "runsc".
  [[nodiscard]] bool has_runtime(const std::string& name) const;
  // Whether these names cover its network: by the mode, or by naming each of its networks.
  [[nodiscard]] bool has_network_among(const std::vector<std::string>& names) const;

  void fields(JsonFields& json);
};

}  // namespace canary
