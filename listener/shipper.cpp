#include "listener/shipper.hpp"

#include <stdexcept>

namespace canary {

Shipper::Shipper(Journal& journal, Disk& disk, HeartbeatSender& heartbeats,
                 Announcement announcement, ShipmentTransport transport,
                 std::vector<std::string> own_sources)
    : journal_(journal),
      heartbeats_(heartbeats),
      announcement_(std::move(announcement)),
      transport_(std::move(transport)),
      own_sources_(std::move(own_sources)),
      readers_{{{journal, disk, Lane::urgent}, {journal, disk, Lane::bulk}}} {}

Shipper::Progress Shipper::ship(bool even_if_empty, NodeStatus status) {
  Shipment shipment{
      journal_.stream(), announcement_, heartbeats_.trouble(), journal_.counts().skipped, {}};
  if (unsent_.empty()) {
    for (auto& reader : readers_) {
      if (auto batch = reader.peek()) unsent_.push_back(std::move(*batch));
    }
  }
  if (unsent_.empty() && !even_if_empty) return {};
  shipment.batches = unsent_;
  shipment.own_sources = own_sources_;

  status.backlog_bytes = journal_.counts().used_bytes;
  for (const auto& reader : readers_) status.backlog_bytes -= reader.peeked_bytes();
  shipment.status = std::move(status);
  const auto encoded = encode_shipment(shipment);
  const auto reply = decode_reply(transport_(encoded));
  if (!reply) throw std::runtime_error("the reply is not a correlator's; check correlator.url");
  for (auto& reader : readers_) reader.advance();
  unsent_.clear();
  return {!shipment.batches.empty(), heartbeats_.note_reply(*reply), reply->challenges,
          encoded.size()};
}

}  // namespace canary
