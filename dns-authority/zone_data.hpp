#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "common/evidence/shipment.hpp"
#include "common/net/ldns.hpp"
#include "dns-authority/zone.hpp"

// The records of one zone. Every name in the zone exists, so no resolver learns from NXDOMAIN to
// stop asking. Thread-safe.
namespace canary {

// Names here are in wire form and lower case.
class ZoneData {
 public:
  // Throws if a static record is not valid.
  explicit ZoneData(Zone zone);

  [[nodiscard]] const Zone& zone() const { return zone_; }
  [[nodiscard]] std::string_view apex() const { return apex_; }
  [[nodiscard]] const ldns_rr* soa() const { return soa_.get(); }

  // Whether the name has the zone's addresses and nothing else.
  [[nodiscard]] bool is_plain(std::string_view name) const;

  // The answer section; empty for NODATA. Every name exists. The caller sets the owners.
  [[nodiscard]] std::vector<ResourceRecord> look_up(std::string_view name, ldns_rr_type type) const;
  void set_challenges(const std::vector<Challenge>& challenges);

 private:
  void add(const std::string& line);
  [[nodiscard]] std::vector<Address> addresses_of(std::string_view name, bool v4) const;

  Zone zone_;
  std::string apex_;
  ResourceRecord soa_;
  std::multimap<std::string, ResourceRecord, std::less<>> records_;
  mutable std::mutex challenges_mutex_;
  std::multimap<std::string, std::string, std::less<>> challenges_;
  // Look-ups of rebinding names, by hash. Names that collide merely change out of step.
  mutable std::array<std::atomic<std::uint8_t>, 4096> rebinding_turns_{};
};

}  // namespace canary
