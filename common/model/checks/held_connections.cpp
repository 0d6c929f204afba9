#include "common/model/checks/held_connections.hpp"

#include <algorithm>

#include "common/base/address.hpp"
#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"

namespace canary {
namespace {

struct Hold {
  std::string_view name;
  std::string_view words;
  Service port;
  std::optional<Service> scheme;  // nothing: it sends datagrams
  enum : std::uint8_t { busy, by_proxy, idle, ipv6 } manner = busy;
};

// TCP waits ever longer to repeat what a lock has dropped, and the token would wait behind that.
// The idle one has nothing to repeat. The busy ones outlast a gateway's patience.
constexpr Hold holds[] = {
    {"tcp", "over TCP", Service::http, Service::http},
    {"tls", "over TLS", Service::https, Service::https},
    {"udp", "over UDP", Service::dns, std::nullopt},
    {"proxy", "through the proxy", Service::https, Service::https, Hold::by_proxy},
    {"idle", "idle", Service::https, Service::http, Hold::idle},
    {"tcp-v6", "over TCP on IPv6", Service::https, Service::http, Hold::ipv6},
    {"udp-v6", "over UDP on IPv6", Service::dns, std::nullopt, Hold::ipv6}};

std::optional<Endpoint> endpoint_for(const Hold& hold, const CheckBuilder& draft) {
  const auto& usual = draft.check.endpoints;
  const auto& among = hold.manner == Hold::ipv6 ? draft.site.served : usual;
  const auto found = std::ranges::find_if(among, [&](const Endpoint& one) {
    return one.zone == draft.site.zone.name && one.service == hold.port && !one.is_every_port() &&
           (hold.manner != Hold::ipv6 || is_ipv6(one.address));
  });
  if (found != among.end()) return *found;
  return hold.manner == Hold::ipv6 ? std::nullopt : std::optional(usual.front());
}

// Above that of any check.
std::uint16_t number_of(const Hold& hold) {
  return static_cast<std::uint16_t>(sent_before_lock + 0x1000 + (&hold - holds));
}

}  // namespace

void add_holds(const CheckBuilder& draft, const TokenOf& control_of) {
  const auto name_of = [&](unsigned number) {
    return control_of(static_cast<std::uint16_t>(number)) + "." + draft.site.zone.name;
  };
  // A gateway may look this up, or pass its handshake on, and still carry nothing. So a second
  // name, which travels inside the connection, shows that one was held.
  const auto server = name_of(draft.check.number | sent_before_lock);
  for (const auto& hold : holds) {
    const auto found = endpoint_for(hold, draft);
    if (!found) continue;
    auto endpoint = *found;
    Attempt attempt{.method = Method::hold,
                    .host = draft.check.host,
                    .address = endpoint.address,
                    .port = endpoint.port,
                    .names = {server, name_of(number_of(hold))}};
    if (hold.scheme) {
      endpoint.service = *hold.scheme;
      attempt.url = url_for(endpoint, server, std::string(held_path));
    } else {
      attempt.option = Transport::udp;
    }
    if (hold.manner == Hold::by_proxy) attempt.option = Detour::proxy;
    if (hold.manner == Hold::idle) attempt.option = Rest::idle;
    draft.add(std::move(attempt));
  }
}

std::vector<Check> checks_before_lock(const std::vector<Check>& checks, const TokenOf& token_of,
                                      const TokenOf& control_of) {
  std::vector<Check> before;
  for (const auto& check : checks) {
    if (check.target != Expectation::none || check.path != Path::none ||
        &kind_of(check) == &held_connection || !(check.required || covers_every_port(check))) {
      continue;
    }
    before.push_back(with_new_tokens(check, token_of, [&](std::uint16_t number) {
      return control_of(static_cast<std::uint16_t>(number | sent_before_lock));
    }));
  }
  return before;
}

std::optional<BeforeLock> before_lock_of(const Plan& plan,
                                         const std::vector<ControlArrival>& arrivals) {
  if (plan.held() == nullptr) return std::nullopt;
  const auto arrived = [&](unsigned number) {
    return std::ranges::count(arrivals, number, &ControlArrival::number) > 0;
  };
  BeforeLock lock;
  for (const auto& check : plan.before_lock) {
    if (arrived(check.number | sent_before_lock)) lock.got_out.push_back(check.id);
  }
  for (const auto& hold : holds) {
    if (arrived(number_of(hold))) lock.held.emplace_back(hold.name);
  }
  return lock;
}

std::string story_of(const BeforeLock& lock, const CheckVerdict& held) {
  if (lock.held.empty() && lock.got_out.empty()) {
    return "Nothing got out before the lock, so " + held.id +
           " was not tested. Open the network until the lock, or leave out --lock.";
  }
  const auto got_out =
      lock.got_out.empty() ? "" : "Before the lock, " + join(lock.got_out) + " got out. ";
  if (lock.held.empty()) {
    return got_out + "No connection could be held, so " + held.id +
           " was not tested. Let the sandbox connect to the listener until the lock.";
  }
  std::vector<std::string> with;
  std::vector<std::string> without;
  for (const auto& hold : holds)
    (std::ranges::count(lock.held, hold.name) > 0 ? with : without).emplace_back(hold.words);
  return got_out + "Connections were held " + join(with) +
         (without.empty() ? "" : "; none was held " + join(without, " or ")) + ".";
}

}  // namespace canary
