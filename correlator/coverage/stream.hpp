#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/evidence/shipment.hpp"
#include "common/model/coverage/coverage.hpp"

namespace canary {

// Resolvers may shun a name server that is away for longer.
constexpr Duration outage_after = std::chrono::minutes(1);

// What the correlator knows of one life of a node's process. Times are the database's.
struct Stream {
  std::string id;
  std::string node;
  std::vector<Endpoint> endpoints;
  bool running = true;  // neither stopped cleanly nor accounted for by a gap
  Time up_from;         // its sockets were bound by then
  Time heard_at;        // its heartbeats vouch for all up to then
  Time arrival_floor;   // its next record arrived no earlier
  std::int64_t barrier = 0;
  Duration uptime{};                          // in its last heartbeat
  std::array<std::uint64_t, 2> last_index{};  // the cursor of each lane
  std::string trouble;
  std::uint64_t skipped = 0;
};

void to_json(Json&, const Stream&);
void from_json(const Json&, Stream&);

struct Arrival {
  Record record;
  Time not_before;  // by the database's clock, and true to about a second
};

// One node's streams, and what a shipment does to them. Pure: the caller loads and stores.
class Ledger {
 public:
  // `streams`: those that are running or that the shipment names. `last_heard`: the node began no
  // unknown stream before this. `era`: the barrier that was issued at the clock's last step.
  Ledger(std::string node, std::vector<Stream> streams, Time last_heard, Time now,
         std::int64_t era);

  // The records that were not yet stored, in the order of their arrival. They view `shipment`.
  std::vector<Arrival> enter(const Shipment& shipment);
  // The node will ship no more, so whatever it has not vouched for is a gap.
  void retire();

  [[nodiscard]] const std::vector<Stream>& streams() const { return streams_; }
  [[nodiscard]] const std::vector<Gap>& new_gaps() const { return gaps_; }
  // The shipment was the first from its process.
  [[nodiscard]] bool node_started() const { return node_started_; }

 private:
  Stream& stream_named(const std::string& id, const Announcement& announcement);
  void enter_batch(Stream& stream, const Batch& batch, std::vector<Arrival>& arrivals);
  void enter_heartbeat(Stream& stream, std::string_view bytes);
  void hold_against_uptime(Stream& stream);
  void end_others(std::string_view survivor, const std::string& cause);
  Gap& add_gap(const Stream& stream, std::string cause);

  std::string node_;
  std::vector<Stream> streams_;
  Time last_heard_;
  Time now_;
  std::int64_t era_;
  std::vector<Gap> gaps_;
  bool node_started_ = false;
};

}  // namespace canary
