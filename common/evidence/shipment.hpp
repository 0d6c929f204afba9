#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.hpp"
#include "common/evidence/announcement.hpp"
#include "common/evidence/journal.hpp"

// The messages between a listener and a correlator; see docs/formats.md. Decoding accepts any
// bytes, and returns nothing for a malformed message. Safe on any thread.
namespace canary {

// Consecutive frames from one lane of one stream.
struct Batch {
  std::string stream;
  Lane lane = Lane::urgent;
  std::uint64_t damaged_bytes = 0;
  std::string frames;
};

// A DNS-01 value that every node must serve, as a TXT record of that name.
struct Challenge {
  std::string name;
  std::string value;

  bool operator==(const Challenge&) const = default;

  void fields(JsonFields& json);
};

// ACME's values are base64url.
inline bool is_challenge_value(std::string_view value) {
  return !value.empty() && value.size() <= 255 &&
         value.find_first_not_of(
             "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_") ==
             std::string::npos;
}

// What a node reports about itself, for operators. No verdict depends on it.
struct NodeStatus {
  Time clock;
  std::uint64_t backlog_bytes = 0;  // in its journal, after this shipment
  Time certificate_expiry;          // zero: it has none
  std::vector<Challenge> challenges;

  void fields(JsonFields& json);
};

// What a node sends to a correlator. Sending it twice is harmless.
struct Shipment {
  std::string stream;  // of the running process; batches may be from earlier ones
  Announcement announcement;
  std::string trouble;        // why no heartbeat can be written just now, if so
  std::uint64_t skipped = 0;  // see JournalCounts
  std::vector<Batch> batches;
  NodeStatus status;
  // The addresses from which the node's own host reaches it. A control from one of them has crossed
  // no firewall.
  std::vector<std::string> own_sources;

  void fields(JsonFields& json);
};

// Says that the whole shipment is committed.
struct ShipmentReply {
  Time time;
  std::int64_t barrier = 0;
  std::vector<Challenge> challenges;

  void fields(JsonFields& json);
};

std::string encode_shipment(const Shipment& shipment);
std::optional<Shipment> decode_shipment(std::string_view bytes);

std::string encode_reply(const ShipmentReply& reply);
std::optional<ShipmentReply> decode_reply(std::string_view bytes);

}  // namespace canary
