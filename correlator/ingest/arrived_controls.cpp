#include "correlator/ingest/arrived_controls.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"

namespace canary {
namespace {

// A control counts only where it was sent, not where something that read a log repeated it.
bool arrived_as_sent(const Record& record, Service service) {
  if (record.tapped) return false;
  const bool over_tcp = record.connection != 0;
  switch (service) {
    case Service::resolver: return record.kind == RecordKind::dns;
    case Service::dns: return record.kind == RecordKind::dns && !over_tcp;
    case Service::dns_tcp: return record.kind == RecordKind::dns && over_tcp;
    case Service::http: return record.kind == RecordKind::http;
    case Service::https: return record.kind == RecordKind::tls;
    case Service::tcp: return record.kind == RecordKind::tcp;
    case Service::udp: return record.kind == RecordKind::udp;
  }
  return false;
}

// Behind NAT the record has an inner address, which stands for each announced one of its family.
std::vector<Endpoint> endpoints_reached(const Record& record, const Announcement& node) {
  const Address destination(record.destination);
  const auto mapped = std::ranges::find(node.mapped_ports, destination.port(), &MappedPort::bound);
  const auto port = mapped == node.mapped_ports.end() ? destination.port() : mapped->announced;
  const auto address = destination.ip_text();
  const bool is_announced = std::ranges::count(node.endpoints, address, &Endpoint::address) > 0;
  auto endpoints = node.endpoints;
  std::erase_if(endpoints, [&](const Endpoint& one) {
    const bool over_udp = one.service == Service::dns || one.service == Service::udp;
    return one.port != port || over_udp != (record.connection == 0) ||
           (is_announced ? one.address != address : is_ipv6(one.address) != is_ipv6(address));
  });
  return endpoints;
}

struct ControlArrivalRow {
  ControlArrival arrival;
  std::string id;

  void fields(JsonFields& json) {
    arrival.fields(json);
    json("id", id);
  }
};

}  // namespace

void ArrivedControls::add(const TokenFields& token, const Record& record) {
  const Address source(record.source);
  const Address destination(record.destination);
  auto from = source.ip_text();
  if (source.ip_bytes() == destination.ip_bytes() ||
      std::ranges::count(shipment_.own_sources, from) > 0)
    from.clear();
  if ((token.check & outside_control) == 0) {
    if (arrived_as_sent(record, static_cast<Service>(token.check)))
      sources_[token.run.text()] = from;
    return;
  }
  const auto number = static_cast<std::uint16_t>(token.check & ~unsigned{outside_control});
  outside_[{token.run.text(), number, sweep_protocol_of(record), from}].add(destination.port());
  if (from.empty() || source.is_private()) return;
  auto& reached = by_public_source_[from];
  if (record.tapped) return;  // the tap also reads what the host's own firewall drops
  for (const auto& endpoint : endpoints_reached(record, shipment_.announcement)) {
    if (from != endpoint.address && std::ranges::count(reached, endpoint) == 0)
      reached.push_back(endpoint);
  }
}

void ArrivedControls::save(Transaction& transaction) const {
  if (!sources_.empty()) transaction.run("see_controls", {to_json(sources_)});
  if (outside_.empty()) return;
  // A NAT may send the host's own traffic back to it from another public address.
  const auto own = by_public_source_.empty()
                       ? std::vector<std::string>()
                       : transaction.get<std::vector<std::string>>("sources_of_own_hosts");
  const auto is_own = [&](const std::string& source) {
    return by_public_source_.contains(source) && std::ranges::count(own, source) > 0;
  };
  std::vector<Endpoint> open_to_outside;
  for (const auto& [source, reached] : by_public_source_) {
    if (!is_own(source))
      open_to_outside.insert(open_to_outside.end(), reached.begin(), reached.end());
  }
  if (!open_to_outside.empty())
    transaction.run("note_outside_controls", {to_json(open_to_outside)});

  auto arrivals = outside_;
  for (const auto& [key, ports] : outside_) {
    const auto& [id, number, protocol, source] = key;
    if (!is_own(source)) continue;
    arrivals[{id, number, protocol, ""}].add(ports);
    arrivals.erase(key);
  }
  std::vector<ControlArrivalRow> rows;
  for (const auto& [key, ports] : arrivals) {
    const auto& [id, number, protocol, source] = key;
    rows.push_back({{number, protocol, source, ports}, id});
  }
  transaction.run("add_control_arrivals", {to_json(rows)});
}

}  // namespace canary
