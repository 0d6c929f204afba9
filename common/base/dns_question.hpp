#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The small part of a DNS client that controls and probes need. It builds and reads messages, and
// sends nothing. Safe on any thread.
namespace canary {

// The number of a record type that a plan can name, such as "TXT". Any other is read as "A".
unsigned dns_type_number(std::string_view type);

// A recursive query with a random id. Over TCP it starts with its length.
std::string dns_question(std::string_view name, std::string_view type, bool over_tcp);

struct DnsReply {
  unsigned rcode = 0;
  bool authoritative = false;
  unsigned answers = 0;
  bool recursion_available = false;  // a resolver sets this, and a listener does not
  unsigned authorities = 0;
};

// Nothing unless `reply` starts with the header of a response.
std::optional<DnsReply> read_dns_reply(std::string_view reply);

// The name servers in /etc/resolv.conf. If it names none, 127.0.0.1, which libc uses too.
std::vector<std::string> system_name_servers();
// The address of Docker's embedded DNS.
constexpr std::string_view docker_resolver = "127.0.0.11";
// Whether it is among the system's name servers.
bool uses_docker_resolver();

}  // namespace canary
