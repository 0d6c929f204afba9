#pragma once

#include <string>

// Tells whether two processes share a network, and so a loopback interface. Safe on any thread.
namespace canary {

// The same text in every process of one network namespace, on one boot of one machine, and in no
// other. Empty if /proc does not show it.
std::string network_namespace_id();

}  // namespace canary
