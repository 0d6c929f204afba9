#pragma once

#include "launcher/containers/container.hpp"

// Finds pods' containers through kubectl. Each function throws a message for the user if the
// cluster cannot be asked. For one thread at a time.
namespace canary {

struct PodChoice {
  std::string name_space;  // empty for kubectl's current one
  std::string container;   // empty for the pod's default
  std::string probe_image;
};

// Its neighbours are the other pods of its namespace and their nodes, if this user may list them.
Container inspect_pod(const std::string& name, const PodChoice& choice);

// The pods that match and have not finished, by name. Each is listed once for each of its
// containers and sidecars, unless one is chosen.
ContainerList list_pods(const std::string& selector, bool in_all_namespaces,
                        const PodChoice& choice);

}  // namespace canary
