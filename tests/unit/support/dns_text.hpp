#pragma once

#include <string>

#include "common/base/bytes.hpp"
#include "common/base/text.hpp"
#include "common/net/ldns.hpp"

// Turns a DNS message into text that tests can compare. Safe on any thread.
namespace canary {

// What a DNS message says, whatever its compression: the header's bytes, then each record as text.
inline std::string dns_text(const std::string& message) {
  ldns_pkt* parsed = nullptr;
  if (ldns_wire2pkt(&parsed, unsigned_data(message), message.size()) != LDNS_STATUS_OK) {
    return "unreadable " + to_hex(message);
  }
  const Packet packet(parsed);
  const std::unique_ptr<char, decltype(&std::free)> printed(ldns_pkt2str(parsed), std::free);
  const std::string text = printed ? printed.get() : "";
  return to_hex(message.substr(0, 12)) + to_lower(text.substr(0, text.find(";; WHEN")));
}

}  // namespace canary
