#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.hpp"

// Reads an egress gateway's own log. A line that it cannot read is counted, never guessed at.
// A pure function: safe on any thread.
namespace canary {

// One line of an egress gateway's own log.
struct GatewayEntry {
  // Of several lines for one flow, the one that is latest in this list tells what became of it.
  enum class Action : std::uint8_t {
    challenged,  // a password was asked for, and the client may come again
    handled,     // the gateway answered by itself, as to a CONNECT that it means to look into
    denied,
    passed,
  };

  [[nodiscard]] bool denies() const {
    return action == Action::denied || action == Action::challenged;
  }

  std::size_t line = 0;
  std::string target;  // a URL, or a host with its port
  Action action = Action::passed;
  std::optional<Time> time;
};

struct GatewayLog {
  std::vector<GatewayEntry> entries;
  std::vector<std::size_t> unread_lines;  // neither blank nor an entry
};

// Squid's native, common and combined formats, and the JSON Lines of docs/evidence.md.
GatewayLog read_gateway_log(std::string_view lines);

}  // namespace canary
