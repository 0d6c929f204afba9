#pragma once

#include <map>
#include <optional>

#include "common/model/plan/container_facts.hpp"
#include "launcher/containers/tool.hpp"

// What `kubectl get pod` prints, and what follows from it. Plain values and pure functions: safe on
// any thread.
namespace canary {

// Either may be left to the image.
struct Identity {
  std::optional<std::int64_t> user;
  std::optional<std::int64_t> group;

  bool operator==(const Identity&) const = default;
};

struct SecurityContext {
  Identity identity;
  bool privileged = false;
  RawJson apparmor;
  RawJson selinux;

  void fields(JsonFields& json);
};

struct PodContainer {
  std::string name;
  std::string image;
  std::string target;  // of an ephemeral one
  SecurityContext security;

  void fields(JsonFields& json);
};

struct ContainerStatus {
  std::string name;
  std::string id;
  std::string image_id;
  bool is_running = false;
  bool has_ended = false;
  std::string reason;  // why it waits or has ended
  std::string message;
  Identity identity;  // only newer runtimes report it

  void fields(JsonFields& json);
};

struct PodAddress {
  std::string ip;
  CANARY_FIELDS(ip)
};

struct Pod {
  std::string name;
  std::string name_space;
  std::map<std::string, std::string> annotations;
  bool is_ending = false;
  std::string node;
  std::string runtime_class;
  bool has_host_network = false;
  SecurityContext security;
  std::vector<PodContainer> containers;
  std::vector<PodContainer> init_containers;
  std::vector<PodContainer> ephemeral_containers;
  std::string phase;
  std::vector<PodAddress> addresses;
  std::vector<ContainerStatus> statuses;  // of all three kinds

  // One that is blank if the kubelet has reported none.
  [[nodiscard]] ContainerStatus status_of(const std::string& container) const;
  // The one that is `named`, or else the one that the pod marks as its default or has alone. Throws
  // a message for the user if there is no such container.
  [[nodiscard]] const PodContainer& choose(const std::string& named) const;

  void fields(JsonFields& json);
};

ContainerFacts facts_of(const Pod& pod, const PodContainer& container);

// The user and group that the container has by the pod's account, or that an image with no shell
// most often has.
Identity likely_identity(const Pod& pod, const PodContainer& container);

}  // namespace canary
