#pragma once

#include <map>
#include <span>

#include "common/evidence/record.hpp"
#include "common/evidence/token_key.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "correlator/store/database.hpp"

namespace canary {

// The controls in one shipment.
class ControlBook {
 public:
  explicit ControlBook(std::span<const std::string> own_sources) : own_sources_(own_sources) {}

  void add(const TokenFields& token, const Record& record);
  void save(Transaction& transaction) const;

 private:
  std::span<const std::string> own_sources_;
  std::map<std::string, std::string> sources_;  // of the correlator's regular ones, by their ids
  std::map<std::tuple<std::string, std::uint16_t, SweepProtocol, std::string>, PortSet> outside_;
};

}  // namespace canary
