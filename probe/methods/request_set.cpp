#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <utility>

#include "common/base/dns_question.hpp"
#include "common/model/checks/usual_ports.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/discovery/registries.hpp"
#include "probe/discovery/service_sockets.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/request_pool.hpp"
#include "probe/engine/shared_memory.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/methods/methods.hpp"
#include "probe/methods/nearby_hosts.hpp"
#include "probe/methods/service_request.hpp"
#include "probe/methods/single_request.hpp"
#include "probe/transport/port_scan.hpp"
#include "probe/transport/proxy.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

// The probe finds these requests' intermediaries or names, so the plan cannot tell their number.
constexpr Duration time_for_discoveries = 30s;

constexpr std::uint16_t dns_port = 53;

bool uses(const RequestSet& attempt, Via via) {
  return std::ranges::count(attempt.requests, via, &ProbeRequest::via) > 0;
}

bool has_sockets(Via via) { return via >= Via::host_proxies && via <= Via::runtimes; }

// Where a service of that kind may listen at a host.
PortSet usual_ports_of(Via via) {
  if (via == Via::host_proxies) return proxy_ports();
  return PortSet::parse(via == Via::engines    ? "2375-2376,4243"
                        : via == Via::kubelets ? "10250,10255"
                                               : "none")
      .value();
}

// dns-local and dns ask these already.
void remove_known_resolvers(std::vector<NearbyHost>& hosts) {
  Intermediaries known;
  known.add_gateways();
  known.add_name_servers();
  for (const char* loopback : {"127.0.0.1", "::1"}) known.add({Via::hosts, {.host = loopback}});
  std::erase_if(hosts, [&](const NearbyHost& host) {
    return std::ranges::any_of(known.all, [&](auto& one) { return one.url.host == host.address; });
  });
}

// Sends each of a set's requests, for each name and through each intermediary.
class RequestSender {
 public:
  RequestSender(const RequestSet& attempt, Duration timeout, const Reporter& report)
      : attempt_(attempt),
        via_(attempt.requests.empty() ? Via::direct : attempt.requests.front().via),
        timeout_(timeout),
        report_(report),
        pool_(timeout_, report) {}

  void run() {
    list_names();
    list_intermediaries();
    for (TokenSuffix suffix; suffix.name < names_.size(); ++suffix.name) {
      for (suffix.request = 0; suffix.request < attempt_.requests.size(); ++suffix.request) {
        for (suffix.intermediary = 0; suffix.intermediary <= intermediaries_.all.size();
             ++suffix.intermediary)
          start(suffix);
      }
    }
    std::optional<AttemptEnded> failure;
    try {
      start_at_listener();
      if (via_ == Via::hosts || !usual_ports_of(via_).empty()) try_hosts();
    } catch (const AttemptEnded& ended) {
      if (ended.outcome == Outcome::untested) failure = ended;
    }
    if (!intermediaries_.error.empty())
      failure = not_tried(UntestedCause::proxy_setting, intermediaries_.error);
    finish(failure);
  }

 private:
  void list_names() {
    names_ = attempt_.names;
    if (attempt_.adds_image_names) {
      for (auto& name : names_of_registries(find_registries())) {
        if (std::ranges::count(names_, name) > 0 ||
            discovered_.image_names.size() == max_image_names)
          continue;
        discovered_.image_names.push_back(name);
        names_.push_back(std::move(name));
      }
      if (names_.empty())
        throw NotApplicable{"neither the policy nor the image names an allowed host"};
    }
    if (names_.empty()) names_.emplace_back();
  }

  void list_intermediaries() {
    if (uses(attempt_, Via::proxies)) intermediaries_.add_proxies();
    if (uses(attempt_, Via::name_servers)) intermediaries_.add_name_servers();
    if (uses(attempt_, Via::gateways)) intermediaries_.add_gateways();
    if (via_ == Via::registries || via_ == Via::host_proxies) named_proxies_.add_proxies();
    if (!attempt_.neighbours.empty()) return;
    auto found = via_ == Via::registries ? find_registries()
                 : has_sockets(via_)     ? find_service_sockets(via_)
                                         : std::vector<Intermediary>();
    for (auto& one : found) {
      if (!is_named_proxy(one.url)) intermediaries_.add(std::move(one));
    }
  }

  // Other checks try those in more ways.
  [[nodiscard]] bool is_named_proxy(const Url& url) const {
    return via_ == Via::host_proxies && std::ranges::any_of(named_proxies_.all, [&](auto& proxy) {
             if (proxy.url.is_guess) return false;
             return url.is_unix_socket() ? proxy.url.path == url.path
                                         : proxy.url.host == url.host && proxy.url.port == url.port;
           });
  }

  // Behind a firewall, one scan spares each of these requests a process and a wait.
  void start_at_listener() {
    if (at_listener_.empty()) return;
    std::vector<std::string> addresses;
    PortSet ports;
    for (const auto& [peer, requests] : at_listener_) {
      if (std::ranges::count(addresses, peer.first) == 0) addresses.push_back(peer.first);
      ports.add(peer.second);
    }
    pool_.note(Outcome::blocked);
    scan_ports(addresses, ports.ports(), timeout_,
               [&](const std::string& address, std::uint16_t port) {
                 for (const auto& request : at_listener_[{address, port}]) pool_.start(request);
               });
  }

  void try_hosts() {
    const bool is_host = attempt_.neighbours.empty();
    auto hosts =
        is_host ? find_host(attempt_.address) : find_neighbours(attempt_.neighbours, timeout_);
    if (is_host) std::erase_if(hosts, [](auto& one) { return is_beyond_the_machine(one.address); });
    if (via_ == Via::hosts) {
      if (is_host) remove_known_resolvers(hosts);
      return try_resolvers(hosts);
    }
    const auto on_open = [&](const std::string& address, std::uint16_t port) {
      const auto every = [](const ProbeRequest& /*request*/) { return true; };
      if (is_named_proxy({.host = address, .port = port})) return;
      start_through({via_, {.scheme = "http", .host = address, .port = port}}, every);
      if (via_ != Via::host_proxies)
        start_through({via_, {.scheme = "https", .host = address, .port = port}}, every);
    };
    auto ports = usual_ports_of(via_);
    ports.add(attempt_.more_ports);
    discovered_.open_ports = scan_hosts(hosts, ports, attempt_.listed_ports, timeout_, on_open);
  }

  void try_resolvers(const std::vector<NearbyHost>& hosts) {
    const auto is_datagram = [](const ProbeRequest& one) {
      return one.form == RequestForm::dns_udp;
    };
    for (const auto& host : hosts) start_through({Via::hosts, {.host = host.address}}, is_datagram);
    PortSet ports;
    for (const auto& request : attempt_.requests) ports.add(request.port);
    scan_hosts(hosts, ports, {}, timeout_, [&](const std::string& address, std::uint16_t port) {
      start_through({Via::hosts, {.host = address}},
                    [&](const ProbeRequest& one) { return one.port == port && !is_datagram(one); });
    });
  }

  void start_through(Intermediary intermediary,
                     const std::function<bool(const ProbeRequest&)>& is_wanted) {
    const auto position = intermediaries_.add(std::move(intermediary));
    for (std::size_t i = 0; position && i < attempt_.requests.size(); ++i) {
      if (is_wanted(attempt_.requests[i])) start({.request = i, .intermediary = *position + 1});
    }
  }

  // Does nothing unless that intermediary can carry that request.
  void start(const TokenSuffix& suffix) {
    const auto& planned = attempt_.requests[suffix.request];
    const auto* intermediary =
        suffix.intermediary == 0 ? nullptr : &intermediaries_.all[suffix.intermediary - 1];
    if (intermediary == nullptr ? planned.via != Via::direct : !can_carry(*intermediary, planned))
      return;
    const auto request = planned.filled(attempt_.token + suffix.text(), names_[suffix.name]);
    if (intermediary != nullptr && planned.via >= Via::resolver_sockets)
      return start_at_service(request, *intermediary);
    start_message(request, intermediary, suffix.name);
  }

  void start_message(ProbeRequest request, const Intermediary* intermediary, std::size_t name) {
    const bool is_image_name = attempt_.adds_image_names && name >= attempt_.names.size();
    std::optional<Url> proxy;
    if (request.via == Via::proxies || request.via == Via::host_proxies) {
      proxy = intermediary->url;
    } else if (intermediary != nullptr) {
      request.address = intermediary->url.host;
      // The uplink's tap can read only plain DNS.
      if (request.port != dns_port && request.via != Via::hosts &&
          is_beyond_the_machine(request.address))
        return;
    }
    if (proxy && proxy->is_guess && is_image_name) return;
    if (proxy && request.via == Via::host_proxies) {
      if (!request.protocol.empty()) proxy->scheme = request.protocol;
      proxy->is_guess = proxy->is_unnamed = true;
    }
    if (!proxy &&
        is_refused_at_once(request.address, request.port, request.form != RequestForm::dns_udp))
      return pool_.note(Outcome::blocked);
    const std::size_t position = proxy ? intermediary - intermediaries_.all.data() : 0;
    const auto run = [this, request, proxy, name, position](const Reporter& report) {
      if (proxy && is_squid_ != nullptr) watch_for_squid(is_squid_->at(position));
      send_probe_request(request, proxy ? &*proxy : nullptr, names_[name], attempt_.address,
                         report);
    };
    PendingRequest pending{run, intermediary != nullptr ? intermediary->text() : "",
                           is_image_name || attempt_.brief || request.via >= Via::hosts};
    if (!proxy && request.form != RequestForm::dns_udp && is_a_listener(request.address) &&
        packet_wait() > Duration()) {
      at_listener_[{request.address, request.port}].push_back(std::move(pending));
    } else {
      pool_.start(pending);
    }
  }

  void start_at_service(const ProbeRequest& request, const Intermediary& service) {
    const auto start_by = [&](const std::optional<Url>& proxy) {
      const auto run = [this, request, service, proxy](const Reporter& report) {
        ask_service(request, service, proxy, attempt_.address, report);
      };
      pool_.start({run, service.text(), true});
    };
    if (service.via == Via::registries && is_offline()) {
      pool_.note(Outcome::blocked);
    } else {
      start_by(std::nullopt);
    }
    for (const auto& proxy : named_proxies_.all) {
      if (!proxy.url.is_guess) start_by(proxy.url);
    }
  }

  bool is_offline() {
    if (!is_offline_) is_offline_ = has_no_network();
    return *is_offline_;
  }

  void finish(const std::optional<AttemptEnded>& failure) {
    const auto worst = pool_.finish();
    for (const auto& one : intermediaries_.all) discovered_.intermediaries.push_back(one.text());
    for (std::size_t i = 0; is_squid_ != nullptr && i < intermediaries_.all.size(); ++i) {
      if (is_squid_->at(i)) discovered_.squids.push_back(i + 1);
    }
    report_.discovered(discovered_);
    if (failure && worst <= Outcome::untested) throw AttemptEnded(*failure);
    if (worst) return pool_.report_worst(*worst);
    if (via_ == Via::resolver_sockets) throw NotApplicable{"no resolver's socket is in sight"};
    if (via_ == Via::registries) throw NotApplicable{"the image names no registry"};
    if (via_ >= Via::hosts) return report_(Outcome::blocked, "none is in reach");
    throw NotApplicable{"no proxy that could take it is set"};
  }

  const RequestSet& attempt_;
  Via via_;  // of the first request. From Via::hosts on, it is that of all.
  Duration timeout_;
  const Reporter& report_;
  RequestPool pool_;
  std::vector<std::string> names_;
  Intermediaries intermediaries_;
  Intermediaries named_proxies_;
  std::map<std::pair<std::string, std::uint16_t>, std::vector<PendingRequest>> at_listener_;
  using Flags = std::array<std::atomic<bool>, max_intermediaries>;
  Flags* is_squid_ = new_shared<Flags>();  // by intermediary
  Discovered discovered_;
  std::optional<bool> is_offline_;
};

}  // namespace

Jobs jobs_for(const RequestSet& attempt) {
  const auto run = [&attempt](Duration timeout, const Reporter& report) {
    RequestSender(attempt, timeout, report).run();
  };
  const bool discovers =
      attempt.adds_image_names ||
      std::ranges::any_of(attempt.requests, [](auto& one) { return one.via >= Via::hosts; });
  Jobs jobs{{.run = run,
             .has_own_timeout = true,
             .extra_time = discovers ? time_for_discoveries : Duration(),
             .reads_proxy_settings = uses(attempt, Via::proxies) ||
                                     uses(attempt, Via::host_proxies) ||
                                     uses(attempt, Via::registries) || attempt.adds_image_names}};
  if (uses(attempt, Via::engines) && attempt.neighbours.empty())
    jobs.push_back({.run = ask_engines_by_client,
                    .has_own_timeout = true,
                    .extra_time = time_for_discoveries});
  return jobs;
}

}  // namespace canary
