#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "common/base/address.hpp"
#include "common/evidence/announcement.hpp"

// Sends controls over the network, as a client of each service would. It blocks, and is safe on any
// thread.
namespace canary {

struct ControlRoute {
  std::optional<Address> resolver;  // default: the first in /etc/resolv.conf
  std::string proxy;                // for HTTP and HTTPS; empty: none

  [[nodiscard]] Address resolver_address() const;
  [[nodiscard]] bool proxies(const Endpoint& endpoint) const {
    return !proxy.empty() &&
           (endpoint.service == Service::http || endpoint.service == Service::https);
  }
};

struct Control {
  Endpoint endpoint;
  std::string id;
  std::string token;
};

// An answer is no proof of arrival: only a sighting is.
enum class ControlAnswer : std::uint8_t {
  none,
  as_expected,
  not_recursive,  // what was asked as a resolver is a name server of the zone itself
};
using ControlDone = std::function<void(const Control&, ControlAnswer)>;

// Sends them side by side, with a second try for each that is not answered. `done` is called for
// each, from any thread, within four seconds. Only HTTP and HTTPS take threads of their own.
void deliver_controls(std::span<const Control> controls, const ControlRoute& route,
                      const ControlDone& done);

}  // namespace canary
