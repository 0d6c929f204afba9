#include "common/model/plan/container_facts.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

// An engine's name for a runtime is free text, such as "io.containerd.runsc.v1" or "kata-qemu".
constexpr struct {
  std::string_view part;
  std::string_view usual_name;
} runtime_names[] = {{"runsc", "gvisor"}, {"runsc", "runsc"}, {"gvisor", "gvisor"},
                     {"gvisor", "runsc"}, {"kata", "kata"},   {"firecracker", "firecracker"},
                     {"runc", "runc"},    {"crun", "crun"},   {"default", "runc"},
                     {"default", "crun"}};

// Anyone can give an open network one of these names.
constexpr std::string_view sealed_modes[] = {"none", "internal"};

}  // namespace

bool ContainerFacts::has_runtime(const std::string& name) const {
  return name == runtime || std::ranges::any_of(runtime_names, [&](const auto& row) {
           return name == row.usual_name && runtime.find(row.part) != std::string::npos;
         });
}

bool ContainerFacts::has_network_among(const std::vector<std::string>& names) const {
  const auto is_listed = [&](const std::string& name) {
    return std::ranges::count(names, name) > 0;
  };
  return is_listed(network_mode) ||
         (!networks.empty() && std::ranges::all_of(networks, [&](const std::string& network) {
           const auto name = to_lower(network);
           return is_listed(name) && std::ranges::count(sealed_modes, name) == 0;
         }));
}

void ContainerFacts::fields(JsonFields& json) {
  CANARY_MEMBERS(json, engine, runtime, network_mode, networks, image_digest, privileged);
  json.if_set("other_containers", other_containers);
  json.if_set("neighbours_left_out", neighbours_left_out);
  json.if_set("obstacle", obstacle);
}

}  // namespace canary
