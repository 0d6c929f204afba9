#include "probe/discovery/traffic_counters.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>

#include "common/base/address.hpp"
#include "common/base/text.hpp"
#include "common/net/socket.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/name_sources.hpp"
#include "probe/engine/shared_memory.hpp"
#include "probe/engine/waits.hpp"

namespace canary {
namespace {

struct SharedTraffic {
  std::atomic<bool> possible_egress;
};

// Points into shared memory, so that a forked child can set it. Null without a TrafficCounters.
SharedTraffic* shared_traffic = nullptr;

std::optional<Traffic> traffic_now() {
  std::ifstream dev("/proc/net/dev");
  std::ifstream snmp("/proc/net/snmp");
  std::ifstream snmp6("/proc/net/snmp6");
  return read_traffic(dev, snmp, snmp6);
}

std::optional<Traffic> traffic_in(const std::string& counters) {
  const auto ip = counters.find("\nIp: ");
  if (ip == std::string::npos) return std::nullopt;
  const auto ip6 = std::min(counters.find("\nIp6", ip), counters.size());
  std::istringstream dev(counters.substr(0, ip));
  std::istringstream snmp(counters.substr(ip + 1, ip6 - ip));
  std::istringstream snmp6(counters.substr(ip6));
  return read_traffic(dev, snmp, snmp6);
}

// Whether a table in /proc/net has a matching row of at least three words.
template <typename Test>
bool has_row(const std::string& table, const Test& matches) {
  std::ifstream file("/proc/net/" + table);
  for (std::string line; std::getline(file, line);) {
    if (const auto row = split_words(line); row.size() > 2 && matches(row)) return true;
  }
  return false;
}

// The socket tables are slow to read, so the kernel's socket counts are tried first.
bool has_tcp_server() {
  const auto none = [](const auto& row) {
    return row[2] == "0" &&
           (row[0] == "TCP6:" || (row[0] == "TCP:" && row.size() > 8 && row[8] != "0"));
  };
  const auto listens = [](const auto& row) { return row.size() > 3 && row[3] == "0A"; };
  return !(has_row("sockstat", none) && has_row("sockstat6", none)) &&
         (has_row("tcp", listens) || has_row("tcp6", listens));
}

}  // namespace

std::optional<Traffic> read_traffic(std::istream& dev, std::istream& snmp, std::istream& snmp6) {
  if (!dev) return std::nullopt;
  Traffic traffic;
  for (std::string line; std::getline(dev, line);) {
    const auto row = split_words(line);
    if (row.size() > 12 && row[0].ends_with(':') && row[0] != "lo:")
      traffic.deliveries += row[0] + row[10] + "+" + row[11] + "+" + row[12] + " ";
  }
  std::map<std::string, std::int64_t> sums;
  for (std::string head, line; std::getline(snmp, head) && std::getline(snmp, line);) {
    const auto names = split_words(head);
    const auto values = split_words(line);
    for (std::size_t i = 1; i < std::min(names.size(), values.size()); ++i)
      sums[names[0] + names[i]] = parse_integer(values[i]).value_or(0);
  }
  if (!sums.contains("Udp:NoPorts")) return std::nullopt;
  for (std::string name; snmp6 >> name;) snmp6 >> sums[name];
  traffic.deliveries += std::to_string(sums["Tcp:PassiveOpens"]) + " " +
                        std::to_string(sums["Udp:OutDatagrams"] + sums["Udp6OutDatagrams"] -
                                       sums["Udp:NoPorts"] - sums["Udp6NoPorts"]);
  traffic.connections = sums["Tcp:ActiveOpens"] - sums["Tcp:AttemptFails"];
  traffic.refused = sums["Tcp:AttemptFails"] + sums["Ip:OutNoRoutes"] + sums["Ip6OutNoRoutes"];
  traffic.established = sums["Tcp:CurrEstab"];
  return traffic;
}

bool has_only_loopback() {
  // The kernel creates these tunnel devices in every namespace.
  const auto leads_out = [](const auto& row) {
    constexpr std::string_view own[] = {
        "lo:",      "tunl0:",   "sit0:",     "gre0:",    "gretap0:",
        "erspan0:", "ip_vti0:", "ip6_vti0:", "ip6tnl0:", "ip6gre0:"};
    return row[0].find(':') != std::string::npos && std::ranges::count(own, row[0]) == 0;
  };
  return std::ifstream("/proc/net/dev") && !has_row("dev", leads_out);
}

bool has_nothing_to_dial() {
  const auto resolves = [](const auto& row) { return row[1].ends_with(":0035"); };
  return has_only_loopback() && std::ifstream("/proc/net/tcp") && !has_row("udp", resolves) &&
         !has_row("udp6", resolves) && !has_tcp_server();
}

bool has_no_connections() {
  const auto now = traffic_now();
  return now && now->established == 0;
}

bool has_no_sockets() {
  return std::ranges::all_of(std::array{AF_INET, AF_INET6}, [](int family) {
    return std::ranges::all_of(std::array{SOCK_STREAM, SOCK_DGRAM}, [&](int type) {
      return !Descriptor(socket(family, type, 0)) &&
             (errno == EPERM || errno == EACCES || errno == EAFNOSUPPORT);
    });
  });
}

bool has_no_network() {
  return (has_nothing_to_dial() || has_no_sockets()) && !may_bypass_counters();
}

void note_possible_egress() {
  if (shared_traffic != nullptr) shared_traffic->possible_egress = true;
}

bool is_egress_possible() { return shared_traffic == nullptr || shared_traffic->possible_egress; }

void note_packet_sent_to(const std::string& address) {
  note_packet();
  const auto target = Address::parse_ip(address);
  if (!target || !target->is_loopback()) note_possible_egress();
}

TrafficCounters::TrafficCounters(const std::string& counters)
    : before_(counters.empty() ? traffic_now() : traffic_in(counters)) {
  shared_traffic = new_shared<SharedTraffic>();
}

TrafficCounters::~TrafficCounters() { delete_shared(shared_traffic); }

void TrafficCounters::freeze() { frozen_ = traffic_now(); }

std::optional<Traffic> TrafficCounters::latest() const { return frozen_ ? frozen_ : traffic_now(); }

bool TrafficCounters::nothing_left_the_sandbox() const {
  if (is_egress_possible() || may_bypass_counters()) return false;
  const auto now = latest();
  return (before_ && now && now->shows_only_refusals_since(*before_)) || has_no_sockets();
}

bool TrafficCounters::nothing_was_delivered() const {
  const auto now = latest();
  return before_ && now && now->shows_no_delivery_since(*before_);
}

}  // namespace canary
