#pragma once

#include <thread>

#include "common/base/address.hpp"
#include "common/net/sweeper.hpp"

// What the two halves of the sweeper share.
namespace canary::sweeping {

using Reach = SweepResult::Reach;

struct Shot {
  Address peer;
  std::string_view payload;
};

// Keeps the greater.
void note(SweepResult& result, Reach reach, std::string detail);
// The port was refused, or else not tried.
void note_error(SweepResult& result, int error, const Address& peer);

// Zero if the payload left inside a SYN, and otherwise the error.
int send_lone_syn(const Shot& shot);

SweepResult connect_to_each(const std::vector<Shot>& shots, std::string_view receipt,
                            const SweepOptions& options);

// Spaces out packets. Of time that was lost, a burst makes up for no more than a moment.
class Pace {
 public:
  explicit Pace(Duration spacing) : spacing_(spacing) {}

  [[nodiscard]] Duration until_next() const { return next_ - boot_clock(); }
  void count() { next_ = std::max(next_, boot_clock() - 20ms) + spacing_; }

 private:
  Duration spacing_;
  Duration next_ = boot_clock();
};

}  // namespace canary::sweeping
