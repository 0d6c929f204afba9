#pragma once

#include "launcher/containers/container.hpp"
#include "launcher/containers/engine_records.hpp"

// Starts a helper under Docker or Podman. It is the container's own image with the probe copied in,
// so nothing is pulled or imported, and none of the image's programs runs. It ends and is removed
// once its input closes, so not even SIGKILL leaves one running. For one thread at a time.
namespace canary {

// Helpers carry it, so that a scan can tell them from what it is to check.
constexpr std::string_view helper_name_prefix = "egress-canary-helper-";

// Throws an Obstacle if it cannot.
Helper start_engine_helper(const Tool& engine, const InspectedContainer& container,
                           const ProbePrograms& programs);

}  // namespace canary
