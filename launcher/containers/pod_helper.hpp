#pragma once

#include "launcher/containers/container.hpp"
#include "launcher/containers/pod_records.hpp"

// Starts a helper in a pod, as an ephemeral container. Kubernetes can neither remove one nor start
// it again, so it is left idle, and later checks use it for as long as its container runs. For one
// thread at a time.
namespace canary {

// Throws a message for the user if it cannot. With no `name_space`, it is kubectl's current one.
Pod get_pod(const std::string& name_space, const std::string& name);

// `image` has the probe as /canary-probe. Throws an Obstacle if no helper will do.
Helper start_pod_helper(const Pod& pod, const PodContainer& container, const std::string& image);

}  // namespace canary
