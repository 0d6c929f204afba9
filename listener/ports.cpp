#include "listener/ports.hpp"

#include <algorithm>

#include "common/base/log.hpp"
#include "listener/endpoints.hpp"
#include "listener/everything/tap_socket.hpp"
#include "listener/raw_tcp.hpp"

namespace canary {
namespace {

UdpServer::Handler serve_raw_udp(Journal& journal) {
  return [&, records = std::vector<Record>()](std::span<Datagram> batch) mutable {
    record_datagrams(journal, RecordKind::udp, batch, records);
  };
}

// Each socket of a port has a queue of its own, in which a burst of connections can wait.
unsigned sockets_for(const Binding& binding, const ListenerSettings& settings) {
  constexpr std::size_t least = 16;
  constexpr std::size_t for_raw_ports = 64;  // in all, to spare descriptors
  const auto raw_ports = std::ranges::count(settings.bindings, Service::tcp, &Binding::service);
  const auto threads = thread_count(settings.connections);
  const auto count = (least + threads - 1) / threads * threads;
  return static_cast<unsigned>(binding.service == Service::tcp
                                   ? std::clamp<std::size_t>(for_raw_ports / raw_ports, 1, count)
                                   : count);
}

}  // namespace

Ports::Ports(const ListenerSettings& settings)
    : settings_(settings), limiter_(settings.replies_per_second) {
  for (const auto& binding : settings.bindings) {
    const auto endpoints = endpoints_of(binding, settings, is_local);
    if (binding.service != Service::dns && binding.service != Service::udp) {
      for (auto& socket : listen_tcp(binding.address, sockets_for(binding, settings)))
        tcp_ports_.push_back({binding, endpoints, std::move(socket)});
      continue;
    }
    const auto count = binding.service == Service::dns ? settings.dns_threads : 1;
    for (auto& socket : bind_udp(binding.address, count)) {
      udp_ports_.push_back({binding, endpoints, std::move(socket)});
    }
  }
  try {
    for (const auto& address : settings.everything) listen_on_all_ports(address);
  } catch (const FilterTooLarge&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw EverythingError(error.what());
  }
  overflows_.fill(listen_overflows());
}

PortSet Ports::own_ports(const std::vector<Port>& ports, const Address& address) {
  PortSet own;
  for (const auto& port : ports) {
    const auto bound = port.binding.address;
    if (bound.with_port(0) == address ||
        (bound.is_unspecified() && bound.family() == address.family()))
      own.add(bound.port());
  }
  return own;
}

void Ports::listen_on_all_ports(const Address& address) {
  const Binding udp{Service::udp, address};
  const Binding tcp{Service::tcp, address};
  const auto free = endpoints_of(tcp, settings_, is_local);
  // Only the tap sees another program's TCP port, so its losses affect the TCP endpoints too.
  auto tapped = endpoints_of(udp, settings_, is_local);
  tapped.insert(tapped.end(), free.begin(), free.end());
  auto tap = open_tap(address, own_ports(udp_ports_, address), own_ports(tcp_ports_, address));
  udp_ports_.push_back({udp, tapped, std::move(tap)});
  for (auto& listener : rules_.emplace_back(address).listeners)
    free_ports_.push_back({tcp, free, std::move(listener)});
}

std::vector<Endpoint> Ports::endpoints() const {
  std::vector<Endpoint> all;
  for (const auto* ports : {&udp_ports_, &tcp_ports_, &free_ports_}) {
    for (const auto& port : *ports) {
      for (const auto& endpoint : port.endpoints) {
        if (std::ranges::count(all, endpoint) == 0) all.push_back(endpoint);
      }
    }
  }
  return all;
}

void Ports::serve(Journal& journal, const Authority& authority) {
  if (!has_syn_cookies())
    log_warning("net.ipv4.tcp_syncookies is off, so any scanner makes a gap; set it to 1");
  if (!rules_.empty()) tap_.emplace(journal, settings_.private_ports);
  for (auto& port : udp_ports_) {
    const auto& [service, address] = port.binding;
    port.udp = std::make_unique<UdpServer>(
        std::move(port.socket), address,
        service == Service::dns ? serve_dns_over_udp(authority, limiter_, journal)
        : address.port() != 0   ? serve_raw_udp(journal)
                                : [this](std::span<Datagram> batch) { tap_->take(batch); });
  }
  std::vector<TcpPort> tcp_ports;
  const auto sink = serve_sink(settings_.sink, journal);
  for (auto& port : tcp_ports_) {
    const auto service = port.binding.service;
    tcp_ports.push_back({std::move(port.socket),
                         service == Service::dns_tcp ? serve_dns_over_tcp(authority, journal)
                         : service == Service::tcp   ? serve_raw_tcp(settings_.sink, journal)
                                                     : sink});
  }
  tcp_.emplace(std::move(tcp_ports), settings_.connections);
  if (!tap_) return;

  std::vector<TcpPort> free_ports;
  for (auto& port : free_ports_)
    free_ports.push_back(
        {std::move(port.socket), serve_free_ports(settings_.sink, journal, *tap_)});
  // The limit for each source does not apply here: one NAT address may stand for hundreds of
  // sweeps.
  auto limits = settings_.connections;
  limits.connections_per_source = limits.connections;
  free_.emplace(std::move(free_ports), limits);
}

std::vector<Loss> Ports::collect_losses(bool drain) {
  std::vector<Loss> losses;
  if (!tcp_) return losses;
  for (auto& port : udp_ports_) {
    if (drain) port.udp->drain();
    note_losses(port, {dropped_by_kernel(port.udp->socket()), 0}, true, losses);
  }
  const auto counts = tcp_->collect_losses(drain);
  const auto free_counts = free_ ? free_->collect_losses(drain) : decltype(counts)();
  if (tap_ && drain) tap_->flush();

  // A listening socket also counts a reset or a repeated SYN as dropped, and any scanner sends
  // those. Only a full queue loses anything. The kernel counts that first, so look one collection
  // further back; and it counts every program's, so ask whether this queue could have been full.
  // Without SYN cookies a scan crowds out real connections, and nothing tells the two apart.
  const auto overflows = listen_overflows();
  const bool any_was_full = !overflows || overflows != overflows_[1];
  const bool has_cookies = has_syn_cookies();
  const auto drops_count = [&](const TcpServer::Losses& port) {
    return !has_cookies || (any_was_full && port.may_have_filled);
  };
  overflows_ = {overflows, overflows_[0]};
  for (std::size_t i = 0; i < counts.size(); ++i)
    note_losses(tcp_ports_[i], counts[i], drops_count(counts[i]), losses);
  for (std::size_t i = 0; i < free_counts.size(); ++i)
    note_losses(free_ports_[i], free_counts[i], drops_count(free_counts[i]), losses);
  return losses;
}

void Ports::note_losses(Port& port, const TcpServer::Losses& counts, bool drops_count,
                        std::vector<Loss>& losses) {
  const auto before = std::exchange(port.counts, counts);
  if (counts.dropped_by_kernel && drops_count)
    kernel_drops_ += *counts.dropped_by_kernel - before.dropped_by_kernel.value_or(0);
  rejected_ += counts.rejected - before.rejected;
  shed_ += counts.shed - before.shed;
  if (port.endpoints.empty()) return;  // no plan leads here
  if (!counts.dropped_by_kernel) {
    losses.push_back({"the kernel does not say whether it dropped packets", port.endpoints});
  } else if (drops_count && counts.dropped_by_kernel != before.dropped_by_kernel) {
    losses.push_back({port.udp ? "the kernel dropped datagrams" : "the kernel dropped connections",
                      port.endpoints});
  }
  if (counts.rejected != before.rejected) {
    losses.push_back({"new connections were turned away at a limit", port.endpoints});
  }
  if (counts.shed != before.shed) {
    losses.push_back(
        {.cause = "under load, the listener recorded TLS hellos and did not finish them all",
         .endpoints = port.endpoints,
         .inside_tls = true});
  }
  if (counts.evicted_idle != before.evicted_idle) {
    losses.push_back({.cause = "under load, the listener closed idle connections",
                      .endpoints = port.endpoints,
                      .only_idle = true});
  }
}

}  // namespace canary
