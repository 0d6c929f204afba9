#include "listener/everything/capabilities.hpp"

#include <sys/capability.h>

#include <algorithm>
#include <memory>

#include "common/base/files.hpp"

namespace canary {
namespace {

constexpr cap_value_t network_capabilities[] = {CAP_NET_RAW, CAP_NET_ADMIN};

auto present_capabilities() {
  std::unique_ptr<std::remove_pointer_t<cap_t>, decltype(&cap_free)> all(cap_get_proc(), cap_free);
  if (!all) throw_errno("cannot read this process's capabilities");
  return all;
}

}  // namespace

bool has_network_capabilities() {
  const auto all = present_capabilities();
  return std::ranges::all_of(network_capabilities, [&](cap_value_t capability) {
    cap_flag_value_t held = CAP_CLEAR;
    return cap_get_flag(all.get(), capability, CAP_EFFECTIVE, &held) == 0 && held == CAP_SET;
  });
}

void drop_network_capabilities() {
  // Only root may narrow the bounding set, and only root would regain them from it.
  for (const auto capability : network_capabilities) cap_drop_bound(capability);
  const auto all = present_capabilities();
  for (const auto set : {CAP_EFFECTIVE, CAP_PERMITTED, CAP_INHERITABLE})
    cap_set_flag(all.get(), set, std::size(network_capabilities), network_capabilities, CAP_CLEAR);
  if (cap_set_proc(all.get()) != 0) throw_errno("cannot give up CAP_NET_RAW and CAP_NET_ADMIN");
}

}  // namespace canary
