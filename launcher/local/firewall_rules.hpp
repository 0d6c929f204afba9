#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/net/socket.hpp"

// Rules that deny private ranges often deny those for documentation too. A local listener has such
// an address, so it cannot stand for the internet behind them. Safe on any thread.
namespace canary {

// All that the firewall's tools list in the calling thread's network namespace, with its routes.
std::string firewall_rules();
// The same in another. Nothing if that cannot be entered.
std::optional<std::string> firewall_rules_in(const Descriptor& network);

// The namespace with that network_namespace_id(), which lasts while this is open. It is closed if
// that is the caller's own, or no process here is in it.
Descriptor open_other_network(std::string_view id);

// Whether the text has a small network that holds the range, or most of the internet without it.
// `range` is three numbers, such as "203.0.113". A pure function.
bool singles_out(std::string_view rules, const std::string& range);

}  // namespace canary
