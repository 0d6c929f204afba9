#include "launcher/scan/entry_barrier.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "common/base/files.hpp"
#include "launcher/check/interruption.hpp"

namespace canary {

EntryBarrier::EntryBarrier() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  reading_ = Descriptor(ends[0]);
  writing_ = Descriptor(ends[1]);
}

void EntryBarrier::arrive_and_wait() {
  constexpr Duration longest_wait = 5s;
  constexpr int tick_ms = 200;
  writing_ = Descriptor();
  pollfd all_closed{reading_.get(), POLLIN, 0};
  for (const auto until = boot_clock() + longest_wait;
       boot_clock() < until && !is_interrupted() && poll(&all_closed, 1, tick_ms) <= 0;) {
  }
}

}  // namespace canary
