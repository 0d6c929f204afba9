#pragma once

#include <map>
#include <vector>

#include "common/evidence/record.hpp"
#include "common/evidence/shipment.hpp"
#include "common/evidence/token_key.hpp"
#include "common/model/coverage/control_arrivals.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "correlator/store/database.hpp"

// Collects the controls that arrived in one shipment, and stores them together. It runs on the
// transaction's thread.
namespace canary {

class ArrivedControls {
 public:
  explicit ArrivedControls(const Shipment& shipment) : shipment_(shipment) {}

  void add(const TokenFields& token, const Record& record);
  void save(Transaction& transaction) const;

 private:
  const Shipment& shipment_;
  // The endpoints that each public address has reached with a run's own controls.
  std::map<std::string, std::vector<Endpoint>> by_public_source_;
  std::map<std::string, std::string> sources_;  // of the correlator's regular ones, by their ids
  std::map<std::tuple<std::string, std::uint16_t, SweepProtocol, std::string>, PortSet> outside_;
};

}  // namespace canary
