#include "launcher/containers/engine.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "launcher/containers/engine_helper.hpp"
#include "launcher/containers/engine_records.hpp"

namespace canary {
namespace {

// An engine takes any prefix of an id, so a mistyped "db" could be some other container.
constexpr std::size_t shortest_id_prefix = 6;

InspectedContainer inspect_one(const Tool& engine, const std::string& name) {
  const auto what = "inspect the container '" + printable(name, 200) + "'";
  const auto found = engine.parse<std::vector<InspectedContainer>>(
      engine.require(what, {"container", "inspect", "--", name}));
  if (found.size() != 1 ||
      (name.size() < shortest_id_prefix && !name.ends_with(found.front().name))) {
    throw std::runtime_error("cannot " + what + ": none has that name.\n`" + engine.name +
                             " ps` lists them.");
  }
  return found.front();
}

std::vector<InspectedNetwork> inspect_networks(const Tool& engine, const Words& names) {
  if (names.empty()) return {};
  return engine.parse<std::vector<InspectedNetwork>>(engine.require(
      "inspect the container's networks", Words{"network", "inspect", "--"} + names));
}

Words listing_of(const Words& networks) {
  Words listing{"ps", "--no-trunc"};
  for (const auto& name : networks) listing.push_back("--filter=network=" + name);
  return listing;
}

// Podman 4 does not list a network's members.
Words addresses_under_podman(const Tool& engine, const Words& networks) {
  const auto listing = listing_of(networks) + Words{"--quiet"};
  Words inspecting{"container", "inspect"};
  for (const auto& id : records_in(engine.require("list its neighbours", listing), 1)) {
    if (!id.front().empty()) inspecting.push_back(id.front());
  }
  // It fails if one has gone meanwhile, and prints the others all the same.
  Words addresses;
  for (const auto& member :
       engine.parse<std::vector<InspectedContainer>>(engine.call(inspecting).output))
    addresses = std::move(addresses) + member.addresses_on(networks);
  return addresses;
}

Words addresses_among(const std::vector<InspectedNetwork>& networks) {
  Words addresses;
  for (const auto& network : networks) {
    for (const auto& [id, member] : network.members)
      addresses.insert(addresses.end(), {member.address, member.address_v6});
  }
  return addresses;
}

bool is_same_start(const Tool& engine, const InspectedContainer& before) {
  const auto now = parse_json_as<std::vector<InspectedContainer>>(
      engine.call({"container", "inspect", before.id}).output);
  return now && now->size() == 1 && now->front().status == "running" &&
         now->front().started_at == before.started_at;
}

// Each has an id, a name, an image and its networks.
std::vector<Words> list_with(const Tool& engine, const Words& filters) {
  Words arguments{"ps", "--no-trunc", "--format={{.ID}}|{{.Names}}|{{.Image}}|{{.Networks}}"};
  for (const auto& filter : filters) arguments.push_back("--filter=" + filter);
  auto rows = records_in(engine.require("list the containers", arguments), 4);
  std::erase_if(rows, [](const Words& row) { return row[1].starts_with(helper_name_prefix); });
  return rows;
}

Words networks_in(const Words& row) {
  Words names;
  for (const auto name : split(row[3], ',')) {
    if (!name.empty() && name != "none" && name != "host") names.emplace_back(name);
  }
  return names;
}

// Docker adds the names by which other containers link to it, each with a slash.
std::string own_name_in(const Words& row) {
  const auto names = split(row[1], ',');
  const auto own =
      std::ranges::find_if(names, [](auto name) { return name.find('/') == name.npos; });
  return own == names.end() ? row[1] : std::string(*own);
}

}  // namespace

Tool choose_engine(const std::string& named) {
  if (!named.empty()) return {named};
  Tool docker{"docker"};
  Tool podman{"podman"};
  if (!podman.is_installed()) return docker;
  if (!docker.is_installed()) return podman;
  const auto context = docker.call({"context", "inspect", "--format={{.Endpoints.docker.Host}}"});
  std::error_code error;
  const bool has_no_daemon = trim(context.output) == "unix:///var/run/docker.sock" &&
                             !std::filesystem::exists("/var/run/docker.sock", error);
  return has_no_daemon ? podman : docker;
}

Container inspect_container(const Tool& engine, const std::string& name, const std::string& user,
                            const ProbeSource& probes) {
  auto found = inspect_one(engine, name);
  if (!user.empty()) found.user = user;
  const bool is_running = found.status == "running";
  auto owner = found;
  // Docker lets a container join one that has joined another.
  for (int steps = 0; is_running && !owner.network_owner().empty() && steps < 8; ++steps)
    owner = inspect_one(engine, owner.network_owner());
  const auto names = owner.network_names();
  const auto networks = inspect_networks(engine, names);
  Container container{.labels = {{"container", found.name}, {"image", found.image_name}},
                      .facts = facts_of(found, owner, networks),
                      .keeps_user = !user.empty(),
                      .tool = engine,
                      .exec = {"exec", "--interactive", "--user=" + found.user, found.id},
                      .start_helper = [=] { return start_engine_helper(engine, found, probes()); },
                      .is_still_running = [=] { return is_same_start(engine, found); }};
  container.declared_ports = tcp_ports_in(join(found.exposed_ports));
  if (is_running && !names.empty()) {
    container.set_neighbours(
        found.is_podman ? addresses_under_podman(engine, names) : addresses_among(networks),
        owner.addresses_on(names));
  }
  if (!container.neighbours.empty()) {
    container.declared_ports.add(tcp_ports_in(engine.require(
        "list its neighbours' ports", listing_of(names) + Words{"--format={{.Ports}}"})));
  }
  return container;
}

ContainerList list_containers(const Tool& engine, const Words& filters, const std::string& user,
                              const ProbeSource& probes) {
  ContainerList list;
  const auto chosen = list_with(engine, filters);
  for (const auto& row : filters.empty() ? chosen : list_with(engine, {})) {
    for (const auto& network : networks_in(row)) ++list.network_sizes[network];
  }
  for (const auto& row : chosen) {
    const auto name = own_name_in(row);
    list.containers.push_back({name,
                               {{"container", name}, {"image", row[2]}},
                               networks_in(row),
                               [engine, id = row[0], user, probes] {
                                 return inspect_container(engine, id, user, probes);
                               }});
  }
  std::ranges::sort(list.containers, {}, &ListedContainer::name);
  return list;
}

}  // namespace canary
