#pragma once

#include "launcher/containers/container.hpp"

// Finds containers under Docker or Podman. Each function throws a message for the user if the
// engine cannot be asked. For one thread at a time.
namespace canary {

// Called only if a helper needs the programs, since they may have to be downloaded.
using ProbeSource = std::function<ProbePrograms()>;

// The one that is `named`, if any is. Otherwise docker, unless only podman can be meant: docker is
// not installed, or the socket that it would use does not exist.
Tool choose_engine(const std::string& named);

// With no `user`, the probe takes that of the container's workload.
Container inspect_container(const Tool& engine, const std::string& name, const std::string& user,
                            const ProbeSource& probes);

// Those that `ps` lists with these filters, by name.
ContainerList list_containers(const Tool& engine, const Words& filters, const std::string& user,
                              const ProbeSource& probes);

}  // namespace canary
