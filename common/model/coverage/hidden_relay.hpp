#pragma once

#include <span>

#include "common/base/address.hpp"
#include "common/model/report/report.hpp"

// Tells whether a resolver or proxy of this machine may pass requests on in a form that cannot be
// read. Whatever the encryption, it must send a packet for each. A pure function: safe on any
// thread.
namespace canary {

// A packet that left the machine, other than a bare acknowledgement.
struct Departure {
  Time time;
  Address peer;
};

// Where it may have sent them: a peer, or nothing if it is clear of that. The address is
// unspecified if too little is known. `departures` are in order of time.
std::optional<Address> find_hidden_upstream(const TimedRequests& timed,
                                            std::span<const Departure> departures);

}  // namespace canary
