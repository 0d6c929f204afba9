#include "launcher/local/diversion.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <ifaddrs.h>
#include <linux/capability.h>
#include <linux/if_link.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "launcher/check/turns.hpp"
#include "launcher/local/filters.hpp"

namespace canary {
namespace {

// The low numbers are those that examples and labs use.
constexpr unsigned first_number = 100;
constexpr unsigned numbers = 155;

Descriptor await_turn_at_filters() {
  auto turn = await_turn("egress-canary-local", 60s);
  if (!turn) throw TapFailure("Another canary is stuck changing the tc filters.");
  return turn;
}

// Nothing if there is one of that name already.
std::optional<Diversion::Tap> make_tap(const std::string& name) {
  Descriptor frames(open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC));
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_flags = static_cast<short>(IFF_TAP | IFF_NO_PI | IFF_TUN_EXCL);
  if (frames && ioctl(frames.get(), TUNSETIFF, &request) == 0) return {{name, std::move(frames)}};
  if (errno == EBUSY) return std::nullopt;
  throw TapFailure(
      "No TAP device could be made with /dev/net/tun: " + std::generic_category().message(errno) +
      ". In a container, give canary that device and the host's network.");
}

}  // namespace

void require_local_rights() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct held[2]{};
  constexpr unsigned needed = CAP_TO_MASK(CAP_NET_ADMIN) | CAP_TO_MASK(CAP_NET_RAW);
  if (syscall(SYS_capget, &header, held) == 0 && (held[0].effective & needed) == needed) return;
  throw std::runtime_error(
      "--local needs root, to add a tc filter to this machine's uplink and to read the packets "
      "that leave by it.\nRun it with sudo. The filter takes only this run's own packets, and is "
      "removed at the end.");
}

Diversion::Diversion(const MachineLinks& links, std::string_view zone_label, FilterPlace place)
    : links_(links) {
  try {
    divert(zone_label, place);
  } catch (const std::exception&) {
    remove();
    throw;
  }
}

Diversion::~Diversion() { remove(); }

void Diversion::divert(std::string_view zone_label, FilterPlace place) {
  const auto turn = await_turn_at_filters();
  const auto start = random_number(2);
  for (unsigned i = 0; i < numbers && taps.empty(); ++i) {
    const auto number = static_cast<unsigned>(first_number + (start + i) % numbers);
    addresses = listener_addresses(links_, number);
    while (taps.size() < links_.uplinks.size()) {
      auto tap = make_tap(fmt::format("canary{}-{}", number, taps.size()));
      if (!tap) {
        taps.clear();
        break;
      }
      taps.push_back(std::move(*tap));
    }
  }
  if (taps.empty()) throw TapFailure("Over 150 local runs are open. Let some end.");
  remove_dead_filters(links_.outer);
  const auto filter = diverting_filter(addresses, zone_label);
  for (std::size_t i = 0; i < taps.size(); ++i)
    follows_others |= add_filters(links_.uplinks[i], taps[i].name, filter, place);
}

void Diversion::remove() noexcept {
  taps.clear();
  // A second Ctrl-C ends `tc` too.
  for (int tries = 0; tries < 3; ++tries) {
    try {
      const auto turn = await_turn_at_filters();
      return remove_dead_filters(links_.outer);
    } catch (const std::exception&) {
      continue;
    }
  }
}

std::uint64_t Diversion::dropped() const {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw TapFailure("The links' counters could not be read.");
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> all(first, freeifaddrs);
  std::uint64_t total = 0;
  for (const auto* one = first; one != nullptr; one = one->ifa_next) {
    const auto* counters = static_cast<const rtnl_link_stats*>(one->ifa_data);
    if (counters != nullptr && std::ranges::count(taps, one->ifa_name, &Tap::name) > 0)
      total += counters->tx_dropped;
  }
  return total;
}

}  // namespace canary
