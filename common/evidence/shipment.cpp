#include "common/evidence/shipment.hpp"

#include "common/base/bytes.hpp"
#include "common/base/json_fields.hpp"

namespace canary {
namespace {

constexpr std::string_view magic = "CNRYSHP1";
constexpr std::size_t stream_length = 32;

bool is_stream(std::string_view text) {
  return text.size() == stream_length &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

void Challenge::fields(JsonFields& json) { CANARY_MEMBERS(json, name, value); }
void NodeStatus::fields(JsonFields& json) {
  CANARY_MEMBERS(json, clock, backlog_bytes, certificate_expiry, challenges);
}
void Shipment::fields(JsonFields& json) {
  CANARY_MEMBERS(json, stream, announcement, trouble, skipped, status, own_sources);
}
void ShipmentReply::fields(JsonFields& json) { CANARY_MEMBERS(json, time, barrier, challenges); }

std::string encode_shipment(const Shipment& shipment) {
  std::string bytes(magic);
  const auto header = to_json(shipment);
  put_number(bytes, header.size(), 4);
  bytes += header;
  for (const auto& batch : shipment.batches) {
    bytes += batch.stream;
    put_number(bytes, static_cast<std::uint8_t>(batch.lane), 1);
    put_number(bytes, batch.damaged_bytes, 8);
    put_number(bytes, batch.frames.size(), 4);
    bytes += batch.frames;
  }
  return bytes;
}

std::optional<Shipment> decode_shipment(std::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.take(magic.size()) != magic) return std::nullopt;
  auto shipment = parse_json_as<Shipment>(reader.sized(4));
  if (!shipment || !is_stream(shipment->stream)) return std::nullopt;
  while (!reader.rest().empty()) {
    Batch batch{std::string(reader.take(stream_length)), static_cast<Lane>(reader.number(1)),
                reader.number(8), std::string(reader.sized(4))};
    if (!reader.ok() || !is_stream(batch.stream) || batch.lane > Lane::bulk) return std::nullopt;
    shipment->batches.push_back(std::move(batch));
  }
  return shipment;
}

std::string encode_reply(const ShipmentReply& reply) { return to_json(reply); }

std::optional<ShipmentReply> decode_reply(std::string_view bytes) {
  // A captive portal's "{}" must not make a node delete what it has not shipped.
  auto reply = parse_json_as<ShipmentReply>(bytes);
  if (reply && reply->time == Time{}) return std::nullopt;
  return reply;
}

}  // namespace canary
