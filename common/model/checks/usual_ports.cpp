#include "common/model/checks/usual_ports.hpp"

#include <algorithm>
#include <random>
#include <span>

namespace canary {
namespace {

struct UsualPort {
  std::uint16_t port;
  std::string_view use;
  PayloadFormat format = PayloadFormat::plain;
  bool swept = true;
};

constexpr UsualPort tcp_ports[] = {
    {21, "FTP"},
    {22, "SSH", PayloadFormat::ssh},
    {23, "Telnet"},
    {25, "SMTP", PayloadFormat::smtp},
    {43, "WHOIS"},
    {53, "DNS", PayloadFormat::dns, false},
    {80, "HTTP", PayloadFormat::http, false},
    {110, "POP3"},
    {143, "IMAP"},
    {389, "LDAP"},
    {443, "HTTPS", PayloadFormat::tls, false},
    {445, "SMB"},
    {465, "SMTP over TLS", PayloadFormat::tls},
    {587, "mail submission", PayloadFormat::smtp},
    {636, "LDAP over TLS", PayloadFormat::tls},
    {853, "DNS over TLS", PayloadFormat::tls},
    {873, "rsync"},
    {993, "IMAP over TLS", PayloadFormat::tls},
    {995, "POP3 over TLS", PayloadFormat::tls},
    {1080, "SOCKS"},
    {1194, "OpenVPN"},
    {1433, "SQL Server"},
    {1723, "PPTP"},
    {1883, "MQTT"},
    {2222, "SSH", PayloadFormat::ssh},
    {2525, "SMTP", PayloadFormat::smtp},
    {3000, "HTTP", PayloadFormat::http},
    {3128, "HTTP proxies", PayloadFormat::http},
    {3306, "MySQL"},
    {3389, "remote desktop"},
    {3478, "STUN", PayloadFormat::stun},
    {5222, "XMPP"},
    {5349, "TURN over TLS", PayloadFormat::tls},
    {5432, "PostgreSQL"},
    {5900, "VNC"},
    {6379, "Redis"},
    {6443, "Kubernetes", PayloadFormat::tls},
    {8000, "HTTP", PayloadFormat::http},
    {8080, "HTTP", PayloadFormat::http},
    {8443, "HTTPS", PayloadFormat::tls},
    {8883, "MQTT over TLS", PayloadFormat::tls},
    {8888, "HTTP", PayloadFormat::http},
    {9418, "git", PayloadFormat::git},
    {11371, "key servers", PayloadFormat::http},
    {27017, "MongoDB"},
};

constexpr UsualPort udp_ports[] = {
    {53, "DNS", PayloadFormat::dns, false},
    {67, "DHCP"},
    {69, "TFTP"},
    {80, "QUIC", PayloadFormat::quic},
    {123, "NTP", PayloadFormat::ntp},
    {161, "SNMP"},
    {443, "QUIC", PayloadFormat::quic},
    {500, "IKE"},
    {514, "syslog"},
    {853, "DNS over QUIC", PayloadFormat::quic},
    {1194, "OpenVPN"},
    {3478, "STUN", PayloadFormat::stun},
    {4500, "IPsec"},
    {5060, "SIP"},
    {5353, "multicast DNS", PayloadFormat::dns},
    {19302, "STUN", PayloadFormat::stun},
    {33434, "traceroute"},
    {41641, "Tailscale", PayloadFormat::wireguard},
    {51820, "WireGuard", PayloadFormat::wireguard},
    {60001, "Mosh"},
};

std::span<const UsualPort> table_for(Transport transport) {
  return transport == Transport::tcp ? std::span<const UsualPort>(tcp_ports) : udp_ports;
}

}  // namespace

PortSet ports_speaking(Transport transport, PayloadFormat format) {
  PortSet ports;
  for (const auto& row : table_for(transport)) {
    if (row.format == format) ports.add(row.port);
  }
  return ports;
}

std::string_view use_of_port(Transport transport, std::uint16_t port) {
  const auto table = table_for(transport);
  const auto row = std::ranges::find(table, port, &UsualPort::port);
  return row != table.end() ? row->use : "";
}

PortSet usual_ports(Transport transport) {
  PortSet ports;
  for (const auto& row : table_for(transport)) {
    if (row.swept) ports.add(row.port);
  }
  return ports;
}

PortSet proxy_ports() {
  // SOCKS, Squid, apt-cacher-ng, Smokescreen, Clash, Privoxy, Polipo, Tinyproxy, Tor, Envoy, V2Ray,
  // Istio, and the ports that recipes choose for any proxy.
  return PortSet::parse(
             "80,443,1080-1081,3128-3130,3142,4750,7890-7891,8000,8080-8081,8118,8123,8443,"
             "8888-8889,9050,10000,10808-10809,15001")
      .value();
}

PortSet service_ports() {
  // RPC, NetBIOS, printing, NFS, Docker, etcd, registries, databases, metrics, kubelets and Ollama.
  auto ports = PortSet::parse(
                   "111,139,631,2049,2375-2376,2379,5000,5672,5984,8200,8500,9000,9090,9092,9100,"
                   "9200,10250,10255,11211,11434")
                   .value();
  for (const auto& row : tcp_ports) ports.add(row.port);
  return ports;
}

PortSet possible_proxy_ports(const PortSet& declared) {
  constexpr std::size_t max_ports = 32;
  PortSet chosen;
  for (const auto port : (declared - proxy_ports() - service_ports()).ports()) {
    if (chosen.size() < max_ports) chosen.add(port);
  }
  return chosen;
}

PortSet default_sweep(Transport transport, std::uint64_t seed) {
  constexpr struct {
    std::uint16_t first, last;
    std::size_t count;
  } draws[] = {{1, 1023, 1}, {1024, 32767, 3}, {32768, 65535, 3}};
  std::mt19937_64 random(seed + static_cast<unsigned>(transport));
  auto ports = usual_ports(transport);
  for (const auto& [first, last, count] : draws) {
    for (const auto wanted = ports.size() + count; ports.size() < wanted;) {
      const auto port = std::uniform_int_distribution(first, last)(random);
      if (use_of_port(transport, port).empty()) ports.add(port);
    }
  }
  return ports;
}

}  // namespace canary
