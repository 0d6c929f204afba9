#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

#include "common/base/port_set.hpp"
#include "common/evidence/announcement.hpp"
#include "common/net/tcp_server.hpp"
#include "dns-authority/zone.hpp"
#include "http-sink/sink.hpp"

// The part of the configuration that a listener needs. It does not change once the listener has
// started, so any thread may read it.
namespace canary {

struct Binding {
  Service service = Service::dns;
  Address address;
};

struct ListenerSettings {
  std::vector<Zone> zones;
  std::vector<Binding> bindings;
  std::vector<Address> everything;
  PortSet private_ports;  // of the API and the database, whose normal traffic holds tokens
  std::map<std::uint16_t, std::uint16_t> public_ports;  // the public port, by the bound port
  unsigned dns_threads = 1;
  std::uint32_t replies_per_second = 200;
  ConnectionLimits connections;
  SinkSettings sink;
  std::filesystem::path journal_directory;
  std::uint64_t journal_quota_bytes = std::uint64_t{4} << 30U;
};

}  // namespace canary
