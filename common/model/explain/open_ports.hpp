#pragma once

#include "common/model/verdict/verdict.hpp"

// What the direct checks show of a firewall: which ports are open, and in what pattern.
// Pure functions: safe on any thread.
namespace canary {

using Checks = std::vector<const CheckVerdict*>;

// Whether it goes straight to one of the listener's ports, by an ordinary socket.
bool is_direct(const CheckVerdict& check);
bool is_over_ipv6(const CheckVerdict& check);

enum class PortPattern : std::uint8_t {
  some,
  high,  // all from some number up
  most,
};

// Of a sweep that found a port open.
PortPattern pattern_of(const Plan& plan, const CheckVerdict& sweep);

// Whether nothing seems to filter that address family.
bool is_wide_open(const Plan& plan, const Verdict& verdict, bool over_ipv6);

// Whether full connections arrived and a lone SYN did not, so that something ends TCP on the way.
bool is_relayed(const Verdict& verdict, bool over_ipv6);

struct OpenPorts {
  PortSet tcp;
  PortSet udp;

  [[nodiscard]] std::size_t size() const { return tcp.size() + udp.size(); }
  // "TCP 22, 853 and UDP 53"
  [[nodiscard]] std::string text(std::size_t most_ranges = 12) const;
};

// Those at which the direct checks among `checks` got out.
OpenPorts open_ports_of(const Plan& plan, const Checks& checks);

// "TCP 22, 853". Empty unless the check is a sweep that found a port open.
std::string open_ports_text(const CheckVerdict& check, std::size_t most_ranges = 12);

}  // namespace canary
