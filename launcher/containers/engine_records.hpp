#pragma once

#include <map>

#include "common/base/port_set.hpp"
#include "common/model/plan/container_facts.hpp"
#include "launcher/containers/tool.hpp"

// What `inspect` prints of a container and of a network, under Docker and under Podman, and what
// follows from it. Plain values and pure functions: safe on any thread.
namespace canary {

// A container's place on one network.
struct NetworkMember {
  std::string address;
  std::string address_v6;

  void fields(JsonFields& json);
};

struct InspectedContainer {
  std::string id;
  std::string name;
  std::string status;
  std::string started_at;
  std::string image_name;
  std::string image_id;
  std::string image_digest;  // only Podman has it
  std::string user;
  std::map<std::string, RawJson> volumes;  // the paths at which its image wants one
  Words exposed_ports;                     // such as "8080/tcp"
  bool is_podman = false;
  std::string runtime;
  std::string network_mode;  // as it was started, such as "default" or "container:ID"
  std::map<std::string, NetworkMember> networks;
  bool privileged = false;
  std::string user_namespace;
  Words security_options;
  std::string pod;  // one of Podman's

  // The container whose network it has joined; empty if it has its own.
  [[nodiscard]] std::string network_owner() const;
  // Its networks that can have other members.
  [[nodiscard]] Words network_names() const;
  [[nodiscard]] Words addresses_on(const Words& names) const;

  void fields(JsonFields& json);
};

struct InspectedNetwork {
  std::string driver;
  bool is_internal = false;
  std::map<std::string, NetworkMember> members;  // only Docker lists them

  void fields(JsonFields& json);
};

// `owner` has the container's network, and is usually the container itself. `networks` are its.
ContainerFacts facts_of(const InspectedContainer& container, const InspectedContainer& owner,
                        const std::vector<InspectedNetwork>& networks);

// The containers' own ports in what `ps` prints, such as "0.0.0.0:80->8080/tcp, 9000-9001/tcp".
PortSet tcp_ports_in(const std::string& listed);

// The options of `create` for a helper that the container will be allowed to read through /proc. It
// has no network, capability or mount of the container's.
Words helper_options(const InspectedContainer& container);

}  // namespace canary
