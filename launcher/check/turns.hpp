#pragma once

#include <string_view>
#include <thread>

#include "common/base/time.hpp"
#include "common/net/socket.hpp"

// Lets the canary processes of one network namespace take turns. A turn ends with its process,
// however that ends. Each object is for one calling thread.
namespace canary {

// The turn lasts while the descriptor is open. It is closed if no turn came within `limit`.
Descriptor await_turn(std::string_view name, Duration limit);

// A check needs the CPU mostly as it starts. Were many to start at once, each would end as late as
// the last. So this waits for the turn, and keeps it on a thread of its own until no thread of the
// machine waits for a core, or for a moment at most. A check that is alone does not wait.
class StartTurn {
 public:
  StartTurn();

 private:
  std::jthread holder_;
};

}  // namespace canary
