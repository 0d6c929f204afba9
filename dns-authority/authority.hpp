#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/evidence/shipment.hpp"
#include "dns-authority/zone.hpp"

// The authoritative DNS server's logic: packet in, packet out. The answer never depends on whether
// a token is valid. Thread-safe.
namespace canary {

class ZoneData;

class Authority {
 public:
  explicit Authority(const std::vector<Zone>& zones);
  ~Authority();

  // `reply` comes in empty, and stays so if there is none. Returns whether the query carried a
  // cookie that we gave to `source`, which shows that the address is not forged.
  bool answer(std::string_view message, Transport transport, const Address& source,
              std::string& reply) const;

  // The two halves of answer(), which tests require to give the same replies. answer_plain() takes
  // only ordinary queries for ordinary names, allocates nothing, and returns false for all others.
  bool answer_plain(std::string_view message, std::string& reply) const;
  bool answer_any(std::string_view message, Transport transport, const Address& source,
                  std::string& reply) const;

  // Replaces all earlier challenges.
  void set_challenges(const std::vector<Challenge>& challenges);

 private:
  // `name` is in wire form and lower case.
  [[nodiscard]] const ZoneData* zone_of(std::string_view name) const;

  std::vector<std::unique_ptr<ZoneData>> zones_;
  std::string cookie_secret_;
};

}  // namespace canary
