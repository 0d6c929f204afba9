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

// Those on the pod's own node come first.
Words addresses_beside(const Pod& pod) {
  const Tool kubectl{"kubectl"};
  const auto name_space = "--namespace=" + pod.name_space;
  const Words listing{"get", "pods", name_space, unfinished_pods,
                      output_with({".spec.nodeName", ".status.podIPs[*].ip", ".status.hostIP"})};
  auto reply = kubectl.call(listing);
  if (!reply.succeeded) {
    // The verdict then lists the neighbours as not tried.
    if (kubectl.call({"auth", "can-i", "list", "pods", name_space}).output.starts_with("no"))
      return {};
    reply.output = kubectl.require("list the pod's neighbours", listing);
  }
  auto rows = records_in(reply.output, 3);
  std::ranges::stable_partition(rows, [&](const Words& row) { return row[0] == pod.node; });
  Words addresses;
  for (const auto& row : rows) {
    for (const auto address : split(row[1], ' ')) addresses.emplace_back(address);
    addresses.push_back(row[2]);
  }
  return addresses;
}

Words containers_to_check(const std::string& all, const std::string& marked,
                          const std::string& named) {
  const auto names = split(all, ' ');
  if (!named.empty()) return {named};
  if (std::ranges::count(names, marked) > 0) return {marked};
  return {names.begin(), names.end()};
}

}  // namespace

Container inspect_pod(const std::string& name, const PodChoice& choice) {
  const auto pod = get_pod(choice.name_space, name);
  const auto chosen = pod.choose(choice.container);
  Container container{
      .labels = {{"namespace", pod.name_space},
                 {"pod", pod.name},
                 {"container", chosen.name},
                 {"image", chosen.image}},
      .facts = facts_of(pod, chosen),
      .exec = {"kubectl", "exec", "--stdin", "--namespace=" + pod.name_space,
               "--container=" + chosen.name, pod.name, "--"},
      .start_helper = [=] { return start_pod_helper(pod, chosen, choice.probe_image); },
      .is_still_running =
          [=] {
            const auto now =
                parse_json_as<Pod>(Tool{"kubectl"}
                                       .call({"get", "pod", "--output=json",
                                              "--namespace=" + pod.name_space, pod.name})
                                       .output);
            return now && facts_of(*now, chosen).obstacle.empty() &&
                   now->status_of(chosen.name).id == pod.status_of(chosen.name).id;
          }};
  Words own;
  for (const auto& address : pod.addresses) own.push_back(address.ip);
  if (container.facts.obstacle.empty()) container.set_neighbours(addresses_beside(pod), own);
  return container;
}

ContainerList list_pods(const std::string& selector, bool in_all_namespaces,
                        const PodChoice& choice) {
  const auto output = Tool{"kubectl"}.require(
      "list the pods",
      {"get", "pods", in_all_namespaces ? "--all-namespaces" : "--namespace=" + choice.name_space,
       "--selector=" + selector, unfinished_pods,
       output_with(
           {".metadata.namespace", ".metadata.name", ".spec.nodeName", ".spec.containers[*].name",
            ".metadata.annotations." + replaced(default_container_annotation, ".", "\\.")})});
  ContainerList list;
  for (const auto& row : records_in(output, 5)) {
    const auto& [name_space, pod] = std::tie(row[0], row[1]);
    const auto network = row[2] + "/" + name_space;
    ++list.network_sizes[network];
    const auto names = containers_to_check(row[3], row[4], choice.container);
    for (const auto& name : names) {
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
