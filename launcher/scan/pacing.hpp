#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/base/time.hpp"

// Decides when a scan may start another check. A probe resolves each of its neighbours by ARP, and
// each of those resolves it in turn. All of a machine's containers share one neighbour table, of
// 1,024 entries by default. Once that is full the kernel drops packets, which would look like a
// firewall, and would disturb the workloads too. For one thread at a time.
namespace canary {

class ScanPacing {
 public:
  using Networks = std::vector<std::string>;

  // `sizes` has the number of members of each network.
  explicit ScanPacing(std::map<std::string, std::size_t> sizes) : sizes_(std::move(sizes)) {}

  // Whether a container on those networks may be probed now. One always may, if it is alone.
  [[nodiscard]] bool admits(const Networks& networks, Duration now) const;
  void begin(std::size_t check, Networks networks);
  void end(std::size_t check, Duration now);

 private:
  struct Use {
    Networks networks;
    Duration until = Duration::max();
  };

  std::map<std::string, std::size_t> sizes_;
  std::map<std::size_t, Use> uses_;
};

}  // namespace canary
