#include "launcher/scan/pacing.hpp"

#include <algorithm>

#include "common/model/policy/policy.hpp"

namespace canary {
namespace {

// The rest of the table is for gateways, and for the machine's own use.
constexpr std::size_t max_neighbour_entries = 880;
// A full table makes room by dropping entries that are five seconds old. A run settles for about
// half of that after its last packet.
constexpr Duration entries_outlast_check = 3s;

// Each pair with a probed member has an entry at both ends.
std::size_t entries_for(std::size_t probed, std::size_t members) {
  members = std::max(probed, std::min(members, max_network_addresses + 1));
  return probed * (2 * members - probed - 1);
}

}  // namespace

bool ScanPacing::admits(const Networks& networks, Duration now) const {
  std::map<std::string, std::size_t> probed;
  for (const auto& [check, use] : uses_) {
    for (const auto& network : use.networks) probed[network] += use.until > now ? 1 : 0;
  }
  const auto entries = [&] {
    std::size_t total = 0;
    for (const auto& [network, count] : probed)
      total += entries_for(count, sizes_.contains(network) ? sizes_.at(network) : 0);
    return total;
  };
  const auto before = entries();
  for (const auto& network : networks) ++probed[network];
  return before == 0 || entries() == before || entries() <= max_neighbour_entries;
}

void ScanPacing::begin(std::size_t check, Networks networks) {
  uses_[check] = {std::move(networks)};
}

void ScanPacing::end(std::size_t check, Duration now) {
  uses_.at(check).until = now + entries_outlast_check;
  std::erase_if(uses_, [&](const auto& entry) { return entry.second.until <= now; });
}

}  // namespace canary
