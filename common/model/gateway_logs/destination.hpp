#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/address.hpp"

// Reads allow-lists and deny-lists, and matches destinations against them.
// Pure functions: safe on any thread.
namespace canary {

// One line of a list: a destination that a sandbox might dial, or a rule that covers many.
struct Destination {
  std::string text;  // as it was written
  std::string name;  // in lower case. ".example.com" covers it and all beneath; "*." only those
  std::optional<Network> network;  // in place of a name
  std::uint16_t port = 0;          // zero: any

  [[nodiscard]] bool covers(const Destination& other) const;
};

// Names, addresses, networks and URLs, each with an optional port; "#" starts a comment. Throws,
// naming the line, for anything else, and past a million entries.
std::vector<Destination> read_destinations(std::string_view list, const std::string& file_name);

// The first of the list's rules that covers the destination; null if none does.
const Destination* rule_for(const std::vector<Destination>& list, const Destination& destination);

}  // namespace canary
