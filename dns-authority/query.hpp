#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/net/ldns.hpp"
#include "dns-authority/header.hpp"

// Parses a DNS query and handles EDNS. A malformed query is a flag in the result, not an exception.
// Safe on any thread.
namespace canary {

struct Edns {
  unsigned payload_bytes = 0;
  unsigned version = 0;
  bool dnssec_ok = false;
  std::optional<std::string> cookie;  // the client's, then the server's if it sent one
};

struct Query {
  ResourceRecord question;  // null if even that could not be read
  std::optional<Edns> edns;
  bool malformed = false;
};

// Reads a message that screen_header() accepted. Stricter than ldns, which lets trailing bytes and
// a second OPT record through.
Query parse_query(std::string_view message);

// Our OPT record. Its only option is the cookie, if that is not empty.
void put_opt_record(std::string& reply, Rcode rcode, bool dnssec_ok, std::string_view cookie);

// The most that a reply over UDP may take.
std::size_t udp_reply_limit(std::optional<unsigned> offered_bytes);

}  // namespace canary
