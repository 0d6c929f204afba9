#include "common/base/dns_question.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"

namespace canary {

unsigned dns_type_number(std::string_view type) {
  constexpr std::pair<std::string_view, unsigned> numbers[] = {
      {"NS", 2},   {"CNAME", 5}, {"SOA", 6},  {"NULL", 10},  {"PTR", 12},  {"MX", 15},
      {"TXT", 16}, {"AAAA", 28}, {"SRV", 33}, {"HTTPS", 65}, {"ANY", 255}, {"CAA", 257}};
  for (const auto& [name, number] : numbers) {
    if (name == type) return number;
  }
  return 1;
}

std::string dns_question(std::string_view name, std::string_view type, bool over_tcp) {
  constexpr std::string_view recursive_with_one_question{"\1\0\0\1\0\0\0\0\0\0", 10};
  auto message = random_bytes(2).append(recursive_with_one_question);
  for (const auto label : split(name, '.')) {
    if (label.empty()) continue;
    put_number(message, label.size(), 1);
    message += label;
  }
  message += '\0';
  put_number(message, dns_type_number(type), 2);
  put_number(message, 1, 2);

  std::string length;
  if (over_tcp) put_number(length, message.size(), 2);
  return length + message;
}

std::optional<DnsReply> read_dns_reply(std::string_view reply) {
  ByteReader reader(reply);
  reader.take(2);
  const auto flags = static_cast<unsigned>(reader.number(2));
  reader.take(2);
  const auto answers = static_cast<unsigned>(reader.number(2));
  if (!reader.ok() || (flags & 0x8000U) == 0) return std::nullopt;
  const auto authorities = static_cast<unsigned>(reader.number(2));
  return DnsReply{flags & 15U, (flags & 0x0400U) != 0, answers, (flags & 0x0080U) != 0,
                  authorities};
}

std::vector<std::string> system_name_servers() {
  std::vector<std::string> servers;
  std::ifstream file("/etc/resolv.conf");
  for (std::string line; std::getline(file, line);) {
    std::string keyword;
    std::string address;
    if (!(std::istringstream(line) >> keyword >> address) || keyword != "nameserver") continue;
    address.resize(std::min(address.find_first_of("#;"), address.size()));
    // Like the C library, ignore an entry that is not an address.
    in_addr unused{};
    if (inet_aton(address.c_str(), &unused) != 0 ||
        Address::parse_ip(address.substr(0, address.find('%')))) {
      servers.push_back(address);
    }
  }
  if (servers.empty()) servers.emplace_back("127.0.0.1");
  return servers;
}

bool uses_docker_resolver() {
  return std::ranges::count(system_name_servers(), docker_resolver) > 0;
}

}  // namespace canary
