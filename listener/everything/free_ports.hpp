#pragma once

#include <memory>

#include "common/net/socket.hpp"

struct nft_ctx;

// Accepts connections to the free TCP ports of an address: those that no program holds. It never
// takes a connection from another program. Create and destroy it on one thread.
namespace canary {

// While it lives, a connection to a TCP port of `address` that no program holds goes to one of
// `listeners`. The kernel removes its nftables table when this process ends, however it ends.
struct FreePorts {
  // Throws a std::system_error.
  explicit FreePorts(const Address& address);

  std::vector<Descriptor> listeners;
  std::unique_ptr<nft_ctx, void (*)(nft_ctx*)> rules;
};

}  // namespace canary
