#pragma once

#include <optional>
#include <string>

#include "common/evidence/shipment.hpp"
#include "common/evidence/signing.hpp"
#include "correlator/runs/environments.hpp"
#include "correlator/store/store.hpp"

// Stores what listener nodes ship. A shipment is stored whole or not at all. Safe on any thread:
// the database serialises the shipments of one node.
namespace canary {

struct Ingested {
  ShipmentReply reply;
  bool node_started = false;
  bool affects_verdicts = false;  // it held a valid token or passed a barrier
  bool has_hits = false;          // one of those tokens was not a control's
};

// Stores a shipment's records and moves its cursors in one transaction, so each record lands once
// however often it is sent. Nothing if the node is retired.
std::optional<Ingested> ingest(Store& store, const SigningKey& key, const std::string& node,
                               const Shipment& shipment, std::uint64_t run_quota_bytes,
                               PolicySigners signers);

// False if there is no such node.
bool retire_node(Transaction& transaction, const std::string& node);

}  // namespace canary
