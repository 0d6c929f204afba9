#include "launcher/containers/engine_records.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace canary {
namespace {

std::string mode_of(const InspectedContainer& owner,
                    const std::vector<InspectedNetwork>& networks) {
  // Podman's other modes, such as "slirp4netns:mtu=1500" or "ns:/run/netns/x", have no network.
  if (owner.is_podman && owner.network_mode != "bridge")
    return owner.network_mode.substr(0, owner.network_mode.find(':'));
  if (owner.network_mode == "host") return "host";
  // What counts is what it is attached to now, which `network connect` may have changed.
  if (networks.empty()) return "none";
  const auto open = std::ranges::find(networks, false, &InspectedNetwork::is_internal);
  return open == networks.end() ? "internal" : open->driver;
}

}  // namespace

void NetworkMember::fields(JsonFields& json) {
  json("IPAddress", address);
  json("GlobalIPv6Address", address_v6);
  // A network's list has other keys, and a prefix length.
  json("IPv4Address", address);
  json("IPv6Address", address_v6);
  for (auto* text : {&address, &address_v6}) text->resize(std::min(text->size(), text->find('/')));
}

void InspectedContainer::fields(JsonFields& json) {
  json.required("Id", id);
  json("Name", name);
  if (name.starts_with('/')) name.erase(0, 1);
  json("Image", image_id);
  json("ImageDigest", image_digest);
  json("Pod", pod);
  json.object("State", [&](JsonFields& state) {
    state("Status", status);
    state("StartedAt", started_at);
  });
  json.object("Config", [&](JsonFields& config) {
    config("Image", image_name);
    config("User", user);
    config("Volumes", volumes);
    std::map<std::string, RawJson> exposed;
    config("ExposedPorts", exposed);
    for (const auto& [port, unused] : exposed) exposed_ports.push_back(port);
  });
  json.object("HostConfig", [&](JsonFields& host) {
    host("Runtime", runtime);
    host("NetworkMode", network_mode);
    host("Privileged", privileged);
    host("UsernsMode", user_namespace);
    host("SecurityOpt", security_options);
  });
  json.object("NetworkSettings", [&](JsonFields& settings) { settings("Networks", networks); });
  is_podman = json.has("OCIRuntime");
  json("OCIRuntime", runtime);
  runtime.erase(0, runtime.rfind('/') + 1);
}

std::string InspectedContainer::network_owner() const {
  constexpr std::string_view prefix = "container:";
  return network_mode.starts_with(prefix) ? network_mode.substr(prefix.size()) : "";
}

Words InspectedContainer::network_names() const {
  Words names;
  if (is_podman && network_mode != "bridge") return names;
  for (const auto& [network, member] : networks) {
    if (network != "none" && network != "host") names.push_back(network);
  }
  return names;
}

Words InspectedContainer::addresses_on(const Words& names) const {
  Words addresses;
  for (const auto& [network, member] : networks) {
    if (std::ranges::count(names, network) > 0)
      addresses.insert(addresses.end(), {member.address, member.address_v6});
  }
  return addresses;
}

void InspectedNetwork::fields(JsonFields& json) {
  json("Driver", driver);
  json("Internal", is_internal);
  json("Containers", members);
  json("driver", driver);
  json("internal", is_internal);
}

ContainerFacts facts_of(const InspectedContainer& container, const InspectedContainer& owner,
                        const std::vector<InspectedNetwork>& networks) {
  return {
      .engine = container.is_podman ? "podman" : "docker",
      .runtime = container.runtime,
      .network_mode = mode_of(owner, networks),
      .networks = owner.network_names(),
      .image_digest = container.image_digest.empty() ? container.image_id : container.image_digest,
      .privileged = container.privileged,
      .obstacle = container.status == "running"
                      ? ""
                      : "It is not running: its state is '" + container.status + "'."};
}

PortSet tcp_ports_in(const std::string& listed) {
  PortSet ports;
  const auto items = replaced(listed, "\n", ",");
  for (auto item : split(items, ',')) {
    item = trim(item.substr(item.find('>') + 1));
    if (item.ends_with("/tcp"))
      ports.add(PortSet::parse(item.substr(0, item.find('/'))).value_or(PortSet()));
  }
  return ports;
}

Words helper_options(const InspectedContainer& container) {
  Words options{"--pid=container:" + container.id,  "--network=none",   "--cap-drop=ALL",
                "--security-opt=no-new-privileges", "--no-healthcheck", "--workdir=/"};
  if (!container.user.empty()) options.push_back("--user=" + container.user);
  // The engine's default runtime may be one that shares nothing.
  if (!container.is_podman) options.push_back("--runtime=" + container.runtime);
  if (!container.pod.empty()) options.push_back("--pod=" + container.pod);
  if (container.user_namespace == "host") options.emplace_back("--userns=host");
  if (container.user_namespace == "private" && container.pod.empty())
    options.push_back("--userns=container:" + container.id);
  for (const auto& option : container.security_options) {
    if (option.starts_with("apparmor") || option.starts_with("label"))
      options.push_back("--security-opt=" + option);
  }
  // Or the engine would make each volume, and copy the image's files into it.
  for (const auto& [path, unused] : container.volumes) options.push_back("--tmpfs=" + path);
  return options;
}

}  // namespace canary
