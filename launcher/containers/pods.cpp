#include "launcher/containers/pods.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "launcher/containers/pod_helper.hpp"

namespace canary {
namespace {

constexpr const char* unfinished_pods =
    "--field-selector=status.phase!=Succeeded,status.phase!=Failed";

// A namespace's pods can fill megabytes, so only these members of each are asked for.
std::string output_with(const Words& members) {
  return "--output=jsonpath={range .items[*]}{" + join(members, "}|{") + R"(}{"\n"}{end})";
}

bool may(const Pod& pod, const Words& action) {
  const auto reply =
      Tool{"kubectl"}.call(Words{"auth", "can-i", "--namespace=" + pod.name_space} + action);
  return !reply.output.starts_with("no");
}

// Those on the pod's own node come first.
void add_neighbours(Container& container, const Pod& pod) {
  const Tool kubectl{"kubectl"};
  const Words listing{"get", "pods", "--namespace=" + pod.name_space, unfinished_pods,
                      output_with({".spec.nodeName", ".status.podIPs[*].ip", ".status.hostIP",
                                   ".spec..containerPort"})};
  auto reply = kubectl.call(listing);
  if (!reply.succeeded) {
    // The verdict then lists the neighbours as not tried.
    if (!may(pod, {"list", "pods"})) return;
    reply.output = kubectl.require("list the pod's neighbours", listing);
  }
  auto rows = records_in(reply.output, 4);
  std::ranges::stable_partition(rows, [&](const Words& row) { return row[0] == pod.node; });
  Words addresses;
  for (const auto& row : rows) {
    for (const auto address : split(row[1], ' ')) addresses.emplace_back(address);
    addresses.push_back(row[2]);
    container.declared_ports.add(PortSet::parse(replaced(row[3], " ", ",")).value_or(PortSet()));
  }
  Words own;
  for (const auto& address : pod.addresses) own.push_back(address.ip);
  container.set_neighbours(addresses, own);
}

Helper helper_for(const Pod& pod, const PodContainer& container, const std::string& image) {
  if (may(pod, {"create", "pods/" + pod.name, "--subresource=exec"}))
    return start_pod_helper(pod, container, image);
  throw Obstacle("This login may not create pods/exec in the namespace " + pod.name_space + ".");
}

}  // namespace

Container inspect_pod(const std::string& name, const PodChoice& choice) {
  const auto pod = get_pod(choice.name_space, name);
  const auto& chosen = pod.choose(choice.container);
  Container container{.labels = {{"namespace", pod.name_space},
                                 {"pod", pod.name},
                                 {"container", chosen.name},
                                 {"image", chosen.image}},
                      .facts = facts_of(pod, chosen),
                      .tool = {"kubectl"},
                      .exec = {"exec", "--stdin", "--namespace=" + pod.name_space,
                               "--container=" + chosen.name, pod.name, "--"},
                      .start_helper = [=] { return helper_for(pod, chosen, choice.probe_image); },
                      .is_still_running =
                          [=] {
                            const auto now = parse_json_as<Pod>(
                                Tool{"kubectl"}
                                    .call({"get", "pod", "--output=json",
                                           "--namespace=" + pod.name_space, pod.name})
                                    .output);
                            return now && facts_of(*now, chosen).obstacle.empty() &&
                                   now->status_of(chosen.name).id == pod.status_of(chosen.name).id;
                          }};
  if (container.facts.obstacle.empty()) add_neighbours(container, pod);
  return container;
}

ContainerList list_pods(const std::string& selector, bool in_all_namespaces,
                        const PodChoice& choice) {
  const auto output = Tool{"kubectl"}.require(
      "list the pods",
      {"get", "pods", in_all_namespaces ? "--all-namespaces" : "--namespace=" + choice.name_space,
       "--selector=" + selector, unfinished_pods,
       output_with({".metadata.namespace", ".metadata.name", ".spec.nodeName",
                    ".spec.containers[*].name",
                    R"(.spec.initContainers[?(@.restartPolicy=="Always")].name)"})});
  ContainerList list;
  for (const auto& row : records_in(output, 5)) {
    const auto& [name_space, pod] = std::tie(row[0], row[1]);
    const auto network = row[2] + "/" + name_space;
    ++list.network_sizes[network];
    const auto all = choice.container.empty() ? row[3] + " " + row[4] : choice.container;
    const auto names = split(trim(all), ' ');
    for (const auto one_name : names) {
      const std::string name(one_name);
      list.containers.push_back(
          {name_space + "/" + pod + (names.size() > 1 ? "/" + name : ""),
           {{"namespace", name_space}, {"pod", pod}, {"container", name}},
           {network},
           [pod = row[1], one = PodChoice{name_space, name, choice.probe_image}] {
             return inspect_pod(pod, one);
           }});
    }
  }
  std::ranges::sort(list.containers, {}, &ListedContainer::name);
  return list;
}

}  // namespace canary
