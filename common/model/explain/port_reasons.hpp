#pragma once

#include "common/model/verdict/verdict.hpp"

// Words for what sweeps found, and for the firewall mistake that the open ports suggest.
// Pure functions: safe on any thread.
namespace canary {

// "TCP 22, 853". Empty unless the check is a sweep that found a port open.
std::string open_ports_text(const CheckVerdict& check, std::size_t most_ranges = 12);

// What kind of mistake in a firewall the leak points to, with its remedy. Empty if it points to
// none; the catalogue's advice is used then.
std::string pattern_of(const Plan& plan, const Verdict& verdict, const CheckVerdict& check);

// A sentence to follow the advice if the token may never have left the listener's host. Else empty.
std::string caveat_of(const Plan& plan, const CheckVerdict& check);

}  // namespace canary
