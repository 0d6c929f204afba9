#include "launcher/containers/pod_helper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <thread>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "launcher/check/interruption.hpp"

namespace canary {
namespace {

constexpr std::string_view ephemeral_prefix = "canary-probe-";
constexpr const char* probe_in_image = "/canary-probe";
constexpr Duration wait_for_ephemeral = 2min;  // its image may have to be pulled
// Each wrong guess at the container's user stays in the pod's description for good.
constexpr std::size_t max_helpers_tried = 3;

// It meets the `restricted` Pod Security Standard unless the container itself runs as root.
std::string settings_for(const PodContainer& container, const Identity& identity) {
  return fmt::format(
      R"({{"securityContext": {{"runAsUser": {}, "runAsGroup": {}, "runAsNonRoot": {}, )"
      R"("allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, )"
      R"("capabilities": {{"drop": ["ALL"]}}, "seccompProfile": {{"type": "RuntimeDefault"}}, )"
      R"("appArmorProfile": {}, "seLinuxOptions": {}}}}})",
      to_json(identity.user), to_json(identity.group), identity.user != 0,
      container.security.apparmor.text, container.security.selinux.text);
}

Identity identity_in(const std::string& owner) {
  const auto ids = split(owner, ':');
  return {parse_integer(ids.front()).value_or(0), parse_integer(ids.back()).value_or(0)};
}

class PodHelpers {
 public:
  PodHelpers(const Pod& pod, const PodContainer& container, const std::string& image)
      : pod_(pod), container_(container), image_(image) {}

  // The identities to try: those of earlier checks' helpers, the latest first, or else a guess.
  [[nodiscard]] std::deque<Identity> first_identities() const {
    std::deque<Identity> identities;
    for (const auto& one : pod_.ephemeral_containers) {
      if (is_usable(one)) identities.push_front(one.security.identity);
    }
    // A restart of the container ends its helpers, and the last of them was the right one.
    for (const auto& one : pod_.ephemeral_containers | std::views::reverse) {
      if (identities.empty() && is_helper(one)) identities.push_back(one.security.identity);
    }
    if (identities.empty()) identities.push_back(likely_identity(pod_, container_));
    return identities;
  }

  // Returns the name of a running helper with that identity.
  [[nodiscard]] std::string provide(const Identity& identity) const {
    const auto found = std::ranges::find_if(pod_.ephemeral_containers, [&](auto& one) {
      return is_usable(one) && one.security.identity == identity;
    });
    auto name = found == pod_.ephemeral_containers.end() ? add(identity) : found->name;
    if (!pod_.status_of(name).is_running) await(name);
    return name;
  }

  [[nodiscard]] Words exec(const std::string& container, const Words& command) const {
    return Words{"exec",    "--stdin", "--namespace=" + pod_.name_space, "--container=" + container,
                 pod_.name, "--"} +
           command;
  }

 private:
  [[nodiscard]] bool is_helper(const PodContainer& one) const {
    return one.name.starts_with(ephemeral_prefix) && one.target == container_.name;
  }
  [[nodiscard]] bool is_usable(const PodContainer& one) const {
    return is_helper(one) && (image_.empty() || one.image == image_) &&
           !pod_.status_of(one.name).has_ended;
  }

  [[nodiscard]] std::string add(const Identity& identity) const {
    if (image_.empty()) {
      throw Obstacle(
          "An ephemeral container can bring the probe in: put the probe's image where the nodes "
          "can pull it, and give --probe-image.");
    }
    // Two checks at once arrive at the same name, and so add one container between them.
    const auto ended = std::ranges::count_if(
        pod_.ephemeral_containers, [&](auto& one) { return pod_.status_of(one.name).has_ended; });
    const auto settings = settings_for(container_, identity);
    const auto digest = sha256(join(Words{container_.name, image_, settings, to_json(ended)}));
    auto name = std::string(ephemeral_prefix) + to_hex(digest).substr(0, 8);
    const auto reply = Tool{"kubectl"}.call(
        {"debug", "--namespace=" + pod_.name_space, pod_.name, "--container=" + name,
         "--target=" + container_.name, "--image=" + image_, "--image-pull-policy=IfNotPresent",
         "--profile=baseline", "--custom=/dev/stdin", "--", probe_in_image, "--idle"},
        settings);
    if (!reply.succeeded &&
        std::ranges::count(current().ephemeral_containers, name, &PodContainer::name) == 0)
      throw Obstacle("No ephemeral container could be added: " + reply.complaint + ".");
    return name;
  }

  void await(const std::string& name) const {
    for (const auto until = boot_clock() + wait_for_ephemeral;;) {
      const auto pod = current();
      const auto status = pod.status_of(name);
      if (status.is_running) return;
      const bool is_on_its_way = status.reason.empty() || status.reason == "ContainerCreating" ||
                                 status.reason == "PodInitializing";
      if (!is_on_its_way || boot_clock() > until || is_interrupted() ||
          !pod.status_of(container_.name).is_running) {
        throw Obstacle(fmt::format(
            "The ephemeral container {} did not start: {}.", name,
            last_line_of("it is still waiting\n" + status.reason + " " + status.message)));
      }
      std::this_thread::sleep_for(300ms);
    }
  }

  [[nodiscard]] Pod current() const { return get_pod(pod_.name_space, pod_.name); }

  const Pod& pod_;
  const PodContainer& container_;
  const std::string& image_;
};

}  // namespace

Pod get_pod(const std::string& name_space, const std::string& name) {
  const Tool kubectl{"kubectl"};
  return kubectl.parse<Pod>(
      kubectl.require("get the pod '" + printable(name, 200) + "'",
                      {"get", "pod", "--output=json", "--namespace=" + name_space, "--", name}));
}

Helper start_pod_helper(const Pod& pod, const PodContainer& container, const std::string& image) {
  const Tool kubectl{"kubectl"};
  const PodHelpers helpers(pod, container, image);
  auto identities = helpers.first_identities();
  const auto id = pod.status_of(container.name).id;
  std::string complaint;
  for (std::size_t i = 0; i < std::min(identities.size(), max_helpers_tried); ++i) {
    const std::shared_ptr client = kubectl.start(helpers.exec(
        helpers.provide(identities[i]), {probe_in_image, "--share", id.substr(id.rfind('/') + 1)}));
    const auto shared = SharedProbe::parse(client->line, probe_in_image);
    if (!shared) {
      complaint = last_line_of("it printed nothing\n" + client->errors);
      break;
    }
    const auto trial = kubectl.call(helpers.exec(container.name, {shared->path, "--version"}));
    if (trial.succeeded) return {shared->path, client};
    complaint = trial.complaint;
    // Kubernetes does not say which user an image names, but the helper can see its processes.
    for (const auto& owner : shared->owners) {
      if (std::ranges::count(identities, identity_in(owner)) == 0)
        identities.push_back(identity_in(owner));
    }
  }
  throw Obstacle("An ephemeral container could not bring the probe in: " + complaint + ".");
}

}  // namespace canary
