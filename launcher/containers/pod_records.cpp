#include "launcher/containers/pod_records.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace canary {
namespace {

// The user and group "nonroot" of distroless images.
constexpr std::int64_t nonroot = 65532;

std::string obstacle_in(const Pod& pod, const ContainerStatus& status) {
  // Its network may be taken away at any moment, which would look like a firewall.
  if (pod.is_ending) return "It is being deleted.";
  if (status.is_running) return "";
  return "It is not running: its state is '" + (status.reason.empty() ? pod.phase : status.reason) +
         "'.";
}

}  // namespace

void SecurityContext::fields(JsonFields& json) {
  json("runAsUser", identity.user);
  json("runAsGroup", identity.group);
  json("privileged", privileged);
  json("appArmorProfile", apparmor);
  json("seLinuxOptions", selinux);
}

void PodContainer::fields(JsonFields& json) {
  CANARY_MEMBERS(json, name, image);
  json("targetContainerName", target);
  json("securityContext", security);
}

void ContainerStatus::fields(JsonFields& json) {
  json("name", name);
  json("containerID", id);
  json("imageID", image_id);
  json.object("state", [&](JsonFields& state) {
    is_running = state.has("running");
    has_ended = state.has("terminated");
    state.object(has_ended ? "terminated" : "waiting",
                 [&](JsonFields& why) { CANARY_MEMBERS(why, reason, message); });
  });
  json.object("user", [&](JsonFields& user) {
    user.object("linux", [&](JsonFields& ids) {
      ids("uid", identity.user);
      ids("gid", identity.group);
    });
  });
}

void Pod::fields(JsonFields& json) {
  json.object("metadata", [&](JsonFields& metadata) {
    CANARY_MEMBERS(metadata, name, annotations);
    metadata("namespace", name_space);
    is_ending = metadata.has("deletionTimestamp");
  });
  json.object("spec", [&](JsonFields& spec) {
    spec("nodeName", node);
    spec("runtimeClassName", runtime_class);
    spec("hostNetwork", has_host_network);
    spec("securityContext", security);
    spec("containers", containers);
    spec("initContainers", init_containers);
    spec("ephemeralContainers", ephemeral_containers);
  });
  json.object("status", [&](JsonFields& status) {
    status("phase", phase);
    status("podIPs", addresses);
    for (const char* key :
         {"containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses"}) {
      std::vector<ContainerStatus> some;
      status(key, some);
      statuses.insert(statuses.end(), some.begin(), some.end());
    }
  });
}

ContainerStatus Pod::status_of(const std::string& container) const {
  const auto found = std::ranges::find(statuses, container, &ContainerStatus::name);
  return found == statuses.end() ? ContainerStatus() : *found;
}

const PodContainer& Pod::choose(const std::string& named) const {
  auto wanted = named;
  if (wanted.empty() && containers.size() == 1) return containers.front();
  if (const auto marked = annotations.find("kubectl.kubernetes.io/default-container");
      wanted.empty() && marked != annotations.end())
    wanted = marked->second;
  Words names;
  for (const auto* list : {&containers, &init_containers}) {
    for (const auto& container : *list) {
      if (container.name == wanted) return container;
      names.push_back(container.name);
    }
  }
  // kubectl would take the first. But each has mounts and variables of its own, and so its own
  // leaks.
  throw std::runtime_error("the pod " + name_space + "/" + name +
                           (wanted.empty() ? " has several containers"
                                           : " has no container '" + printable(wanted, 80) + "'") +
                           ".\nGive --container one of: " + join(names) + ".");
}

ContainerFacts facts_of(const Pod& pod, const PodContainer& container) {
  const auto status = pod.status_of(container.name);
  Words others;
  for (const auto* list : {&pod.containers, &pod.init_containers}) {
    for (const auto& one : *list) {
      if (one.name != container.name && pod.status_of(one.name).is_running)
        others.push_back(one.name);
    }
  }
  return {.engine = "kubernetes",
          .runtime = pod.runtime_class.empty() ? "default" : pod.runtime_class,
          .network_mode = pod.has_host_network ? "host" : "pod",
          .image_digest = status.image_id.substr(status.image_id.find('@') + 1),
          .privileged = container.security.privileged,
          .other_containers = others,
          .obstacle = obstacle_in(pod, status)};
}

Identity likely_identity(const Pod& pod, const PodContainer& container) {
  Identity found;
  for (const auto& known : {pod.security.identity, container.security.identity,
                            pod.status_of(container.name).identity}) {
    if (known.user) found.user = known.user;
    if (known.group) found.group = known.group;
  }
  if (!found.user) found.user = nonroot;
  // A user that the image does not know gets root's group.
  if (!found.group) found.group = found.user == nonroot ? nonroot : 0;
  return found;
}

}  // namespace canary
