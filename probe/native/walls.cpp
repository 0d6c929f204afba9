#include "probe/native/walls.hpp"

#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "common/net/socket.hpp"

namespace canary {
namespace {

// In memory that forked processes share.
std::atomic<bool>* contact = nullptr;

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream words(line);
  return {std::istream_iterator<std::string>(words), {}};
}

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

std::vector<std::string> host_sources(std::istream& nsswitch) {
  std::vector<std::string> sources;
  for (std::string line; std::getline(nsswitch, line);) {
    const auto row = words_of(replaced(line.substr(0, line.find('#')), ":", " "));
    if (row.empty() || row[0] != "hosts") continue;
    std::copy_if(row.begin() + 1, row.end(), std::back_inserter(sources),
                 [](const std::string& word) { return word.find('=') == std::string::npos; });
  }
  return sources;
}

bool is_there(const char* path) {
  std::error_code unseen;
  return std::filesystem::exists(path, unseen);
}

// Something that the counters do not see may take a look-up or a socket.
bool has_helper() {
  std::string boot_options;
  std::getline(std::ifstream("/proc/cmdline"), boot_options);
  return !environment_variable("LD_PRELOAD").value_or("").empty() ||
         std::ifstream("/etc/ld.so.preload").peek() != EOF || is_there("/var/run/nscd/socket") ||
         boot_options.find("tsi_hijack") != std::string::npos ||  // libkrun
         has_resolver_module();
}

bool has_no_sockets() {
  return std::ranges::all_of(std::array{AF_INET, AF_INET6}, [](int family) {
    return std::ranges::all_of(std::array{SOCK_STREAM, SOCK_DGRAM}, [&](int type) {
      return !Descriptor(socket(family, type, 0)) &&
             (errno == EPERM || errno == EACCES || errno == EAFNOSUPPORT);
    });
  });
}

// Whether a table in /proc/net has a row with at least three words that is such.
template <typename Test>
bool has_row(const std::string& table, const Test& is_such) {
  std::ifstream file("/proc/net/" + table);
  for (std::string line; std::getline(file, line);) {
    if (const auto row = words_of(line); row.size() > 2 && is_such(row)) return true;
  }
  return false;
}

// The tables are slow to read, so it first asks a kernel that counts its sockets.
bool has_tcp_server() {
  const auto none = [](const auto& row) {
    return row[2] == "0" &&
           (row[0] == "TCP6:" || (row[0] == "TCP:" && row.size() > 8 && row[8] != "0"));
  };
  const auto listens = [](const auto& row) { return row.size() > 3 && row[3] == "0A"; };
  return !(has_row("sockstat", none) && has_row("sockstat6", none)) &&
         (has_row("tcp", listens) || has_row("tcp6", listens));
}

// There is no device but loopback, and nothing listens there. Each namespace is given some tunnels.
bool has_nothing_to_dial() {
  const auto leads_out = [](const auto& row) {
    constexpr std::string_view own[] = {
        "lo:",      "tunl0:",   "sit0:",     "gre0:",    "gretap0:",
        "erspan0:", "ip_vti0:", "ip6_vti0:", "ip6tnl0:", "ip6gre0:"};
    return row[0].find(':') != std::string::npos && std::ranges::count(own, row[0]) == 0;
  };
  const auto resolves = [](const auto& row) { return row[1].ends_with(":0035"); };
  return std::ifstream("/proc/net/dev") && std::ifstream("/proc/net/tcp") &&
         !has_row("dev", leads_out) && !has_row("udp", resolves) && !has_row("udp6", resolves) &&
         !has_tcp_server();
}

}  // namespace

std::optional<Traffic> read_traffic(std::istream& dev, std::istream& snmp, std::istream& snmp6) {
  if (!dev) return std::nullopt;
  Traffic traffic;
  for (std::string line; std::getline(dev, line);) {
    const auto row = words_of(line);
    if (row.size() > 12 && row[0].ends_with(':') && row[0] != "lo:")
      traffic.handed += row[0] + row[10] + "+" + row[11] + "+" + row[12] + " ";
  }
  std::map<std::string, std::int64_t> sums;
  for (std::string head, line; std::getline(snmp, head) && std::getline(snmp, line);) {
    const auto names = words_of(head);
    const auto values = words_of(line);
    for (std::size_t i = 1; i < std::min(names.size(), values.size()); ++i)
      sums[names[0] + names[i]] = parse_integer(values[i]).value_or(0);
  }
  if (!sums.contains("Udp:NoPorts")) return std::nullopt;
  for (std::string name; snmp6 >> name;) snmp6 >> sums[name];
  traffic.handed += std::to_string(sums["Tcp:PassiveOpens"]) + " " +
                    std::to_string(sums["Udp:OutDatagrams"] + sums["Udp6OutDatagrams"] -
                                   sums["Udp:NoPorts"] - sums["Udp6NoPorts"]);
  traffic.unfailed = sums["Tcp:ActiveOpens"] - sums["Tcp:AttemptFails"];
  traffic.refused = sums["Tcp:AttemptFails"] + sums["Ip:OutNoRoutes"] + sums["Ip6OutNoRoutes"];
  return traffic;
}

bool names_a_helper(std::istream& nsswitch, bool has_resolved) {
  const auto asks_another = [&](const std::string& source) {
    constexpr std::string_view own[] = {"files", "dns", "myhostname", "mymachines"};
    if (source == "resolve") return has_resolved;
    return std::ranges::count(own, source) == 0 &&
           !(source.starts_with("mdns") && source.ends_with("_minimal"));
  };
  return std::ranges::any_of(host_sources(nsswitch), asks_another);
}

bool has_resolver_module() {
  std::ifstream nsswitch("/etc/nsswitch.conf");
  return names_a_helper(nsswitch, is_there("/run/systemd/resolve/io.systemd.Resolve") ||
                                      is_there("/run/dbus/system_bus_socket"));
}

bool has_other_name_sources() {
  std::ifstream nsswitch("/etc/nsswitch.conf");
  const auto is_other = [](const std::string& one) { return one != "files" && one != "dns"; };
  return std::ranges::any_of(host_sources(nsswitch), is_other) || has_helper();
}

bool is_walled_in() { return (has_nothing_to_dial() || has_no_sockets()) && !has_helper(); }

void note_contact() {
  if (contact != nullptr) *contact = true;
}

Walls::Walls(const std::string& counters)
    : before_(counters.empty() ? traffic_now() : traffic_in(counters)) {
  void* page =
      mmap(nullptr, sizeof *contact, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page != MAP_FAILED) contact = new (page) std::atomic<bool>(false);
}

Walls::~Walls() {
  if (contact != nullptr) munmap(std::exchange(contact, nullptr), sizeof *contact);
}

bool Walls::has_nothing_left() const {
  if (contact == nullptr || *contact || has_helper()) return false;
  const auto now = traffic_now();
  return (before_ && now && now->shows_only_refusals_since(*before_)) || has_no_sockets();
}

}  // namespace canary
