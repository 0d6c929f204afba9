#include "correlator/ingest/ingest.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/base/log.hpp"
#include "correlator/ingest/quota.hpp"
#include "correlator/ingest/sighting_rows.hpp"

namespace canary {
namespace {

// Whatever a node's clock says, PostgreSQL must take it.
constexpr Time latest_time = std::chrono::sys_days(std::chrono::year(2200) / 1 / 1);

struct LockedNode {
  bool retired = false;
  std::int64_t last_seq = 0;

  void fields(JsonFields& json) {
    json.required("retired", retired);
    json.required("last_seq", last_seq);
  }
};

struct StoredStreams {
  std::vector<Stream> streams;
  Time last_heard;
  Time now;
  std::int64_t epoch = 0;

  void fields(JsonFields& json) {
    json.required("streams", streams);
    json.required("last_heard", last_heard);
    json.required("now", now);
    json.required("epoch", epoch);
  }
};

StreamTracker load_streams(Transaction& transaction, const std::string& node,
                           const std::vector<std::string>& stream_ids) {
  auto known = transaction.get<StoredStreams>("node_streams", {node, to_json(stream_ids)});
  return {node, std::move(known.streams), known.last_heard, known.now, known.epoch};
}

void save_streams(Transaction& transaction, const std::string& node, const StreamTracker& tracker) {
  transaction.run("save_streams", {node, to_json(tracker.streams()), to_json(tracker.new_gaps())});
  for (const auto& gap : tracker.new_gaps()) log_warning("gap on node {}: {}", node, gap.cause);
}

std::int64_t newest_barrier(const StreamTracker& tracker) {
  std::int64_t newest = 0;
  for (const auto& stream : tracker.streams()) newest = std::max(newest, stream.barrier);
  return newest;
}

}  // namespace

std::optional<Ingested> ingest(Store& store, const SigningKey& key, const std::string& node,
                               const Shipment& shipment, std::uint64_t run_quota_bytes,
                               PolicySigners signers) {
  auto transaction = store.begin();
  const auto row = transaction.find<LockedNode>("lock_node", {node});
  if (!row || row->retired) return std::nullopt;

  std::vector<std::string> stream_ids{shipment.stream};
  for (const auto& batch : shipment.batches) stream_ids.push_back(batch.stream);
  auto tracker = load_streams(transaction, node, stream_ids);
  const auto barrier_before = newest_barrier(tracker);
  auto arrivals = tracker.apply(shipment);
  for (auto& [record, not_before] : arrivals)
    record.time = std::clamp(record.time, {}, latest_time);

  auto attribution = attribute(transaction, store.token_key(), arrivals, shipment, signers);
  const bool has_hits =
      std::ranges::any_of(attribution.records, [](auto& one) { return !one.matches.empty(); });
  apply_quota(transaction, attribution.records, run_quota_bytes);
  const auto last_seq = row->last_seq;
  auto links = copy_sightings(transaction, node, last_seq + 1, attribution.records);
  save_streams(transaction, node, tracker);
  seal(transaction, key, std::move(links));
  auto reply = transaction.get<ShipmentReply>(
      "note_shipment", {node, to_json(shipment.announcement),
                        last_seq + std::ssize(attribution.records), to_json(shipment.status)});
  transaction.commit();
  return Ingested{std::move(reply), tracker.node_started(),
                  attribution.any_valid_token || newest_barrier(tracker) != barrier_before,
                  has_hits};
}

bool retire_node(Transaction& transaction, const std::string& node) {
  if (!transaction.find<LockedNode>("lock_node", {node})) return false;
  auto tracker = load_streams(transaction, node, {});
  tracker.retire();
  save_streams(transaction, node, tracker);
  transaction.run("retire_node", {node});
  return true;
}

}  // namespace canary
