#pragma once

#include "common/base/address.hpp"

// Classifies errors from socket calls. An error is a refusal only if it shows that something
// blocked the traffic, so that a local failure is never taken for a block. Safe on any thread.
namespace canary {

// The network, or the sandbox's kernel, refused a socket, a connection or a packet.
bool is_refusal(int error);

// The same for an error from connecting or sending to `peer`. EINVAL and EADDRNOTAVAIL have many
// causes, so those count only if the kernel's tables confirm that there is no route to the peer.
bool is_refusal(int error, const Address& peer);

// This process ran out of something, and might succeed if it tried again.
bool is_out_of_resources(int error);

}  // namespace canary
