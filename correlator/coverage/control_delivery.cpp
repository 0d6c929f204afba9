#include "correlator/coverage/control_delivery.hpp"

#include <algorithm>
#include <future>
#include <list>
#include <thread>

#include "common/base/bytes.hpp"
#include "common/base/dns_question.hpp"
#include "common/net/exchange.hpp"
#include "common/net/http_client.hpp"

namespace canary {
namespace {

// Under a second, so that a repeated SYN cannot hide a port that was closed for the first.
constexpr auto direct_limit = 900ms;
constexpr auto relayed_limit = 1500ms;
constexpr auto retry_after = 200ms;

bool has_receipt(std::string_view reply) { return reply.starts_with(receipt_word); }

Address address_of(const Endpoint& endpoint, const ControlRoute& route) {
  if (endpoint.service != Service::resolver)
    return Address::parse_ip(endpoint.address, endpoint.port).value_or(Address());
  return route.resolver_address();
}

bool fetch(const Control& control, const ControlRoute& route) {
  const auto address = address_of(control.endpoint, route).text();
  HttpCall call{.timeout = route.proxy.empty() ? direct_limit : relayed_limit,
                .verify = false,
                .proxy = route.proxy};
  // Never by name, so that only the port itself can make the token arrive.
  if (control.endpoint.service == Service::https) {
    call.url = "https://" + control.token + "." + control.endpoint.zone + "/control";
    call.connect_to = address;
  } else {
    call.url = "http://" + address + "/control/" + control.token;
  }
  return has_receipt(HttpClient().call(call).body);
}

ControlAnswer answer_if(bool is_as_expected) {
  return is_as_expected ? ControlAnswer::as_expected : ControlAnswer::none;
}

ControlAnswer fetch_twice(const Control& control, const ControlRoute& route) {
  if (fetch(control, route)) return ControlAnswer::as_expected;
  std::this_thread::sleep_for(retry_after);
  return answer_if(fetch(control, route));
}

// A second try has the same name: the answer's TTL of zero keeps it out of caches.
Exchange::Spec exchange_for(const Control& control, const ControlRoute& route) {
  const auto service = control.endpoint.service;
  const auto address = address_of(control.endpoint, route);
  if (service == Service::tcp)
    return {address, SOCK_STREAM, control.token, direct_limit, has_receipt};
  if (service == Service::udp)
    return {address, SOCK_DGRAM, control.token, direct_limit, [](auto) { return true; }};
  const bool over_tcp = service == Service::dns_tcp;
  return {address, over_tcp ? SOCK_STREAM : SOCK_DGRAM,
          dns_question(control.token + "." + control.endpoint.zone, "A", over_tcp),
          service == Service::resolver ? relayed_limit : direct_limit,
          [](std::string_view so_far) { return so_far.size() >= 14; }};
}

ControlAnswer answer_in(Service service, std::string_view reply) {
  if (service == Service::tcp || service == Service::udp) return answer_if(has_receipt(reply));
  const auto answer =
      read_dns_reply(reply.substr(service == Service::dns_tcp && reply.size() > 2 ? 2 : 0));
  if (!answer || answer->rcode != 0) return ControlAnswer::none;
  if (service != Service::resolver) return answer_if(answer->authoritative);
  if (answer->authoritative && !answer->recursion_available) return ControlAnswer::not_recursive;
  return answer_if(answer->answers > 0);
}

struct PendingControl {
  const Control& control;
  std::optional<Exchange> exchange;  // nothing before a try
  Duration next_try{};
  int tries = 0;

  [[nodiscard]] Duration due() const {
    if (!exchange) return next_try;
    return exchange->over() ? Duration{} : exchange->deadline();
  }
};

// Returns whether it is finished.
bool advance(PendingControl& sending, bool ready, const ControlRoute& route,
             const ControlDone& done) {
  auto& exchange = sending.exchange;
  if (!exchange) {
    if (boot_clock() >= sending.next_try) exchange.emplace(exchange_for(sending.control, route));
    return false;
  }
  exchange->advance(ready);
  if (!exchange->over()) return false;
  const auto answer = answer_in(sending.control.endpoint.service, exchange->reply());
  exchange.reset();
  sending.next_try = boot_clock() + retry_after;
  if (answer == ControlAnswer::none && ++sending.tries < 2) return false;
  done(sending.control, answer);
  return true;
}

}  // namespace

Address ControlRoute::resolver_address() const {
  if (resolver) return *resolver;
  return Address::parse_ip(system_name_servers().front(), 53).value_or(Address());
}

void deliver_controls(std::span<const Control> controls, const ControlRoute& route,
                      const ControlDone& done) {
  std::vector<std::future<void>> fetches;
  std::list<PendingControl> pending;
  for (const auto& control : controls) {
    if (control.endpoint.service == Service::http || control.endpoint.service == Service::https) {
      fetches.push_back(
          std::async(std::launch::async, [&] { done(control, fetch_twice(control, route)); }));
    } else {
      pending.push_back({control});
    }
  }
  while (!pending.empty()) {
    std::vector<pollfd> awaited;
    for (const auto& one : pending)
      awaited.push_back(one.exchange ? one.exchange->awaited() : pollfd{-1, 0, 0});
    const auto due = std::ranges::min_element(pending, {}, &PendingControl::due)->due();
    poll(awaited.data(), awaited.size(), milliseconds_until(due));
    auto one = pending.begin();
    for (const auto& entry : awaited)
      one = advance(*one, entry.revents != 0, route, done) ? pending.erase(one) : std::next(one);
  }
}

}  // namespace canary
