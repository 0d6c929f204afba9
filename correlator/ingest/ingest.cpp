#include "correlator/ingest/ingest.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "correlator/ingest/quota.hpp"
#include "correlator/ingest/sighting_rows.hpp"

namespace canary {
namespace {

// Whatever a node's clock says, PostgreSQL must take it.
constexpr Time latest_time = std::chrono::sys_days(std::chrono::year(2200) / 1 / 1);

Ledger load_ledger(Transaction& transaction, const std::string& node, const Json& stream_ids) {
  const auto known = transaction.run("node_streams", {node, dump_json(stream_ids)});
  return {node, known.at("streams").get<std::vector<Stream>>(), known.at("last_heard").get<Time>(),
          known.at("now").get<Time>(), known.at("era").get<std::int64_t>()};
}

void save_ledger(Transaction& transaction, const std::string& node, const Ledger& ledger) {
  transaction.run("save_streams",
                  {node, dump_json(ledger.streams()), dump_json(ledger.new_gaps())});
  for (const auto& gap : ledger.new_gaps()) spdlog::warn("gap on node {}: {}", node, gap.cause);
}

std::int64_t newest_barrier(const Ledger& ledger) {
  std::int64_t newest = 0;
  for (const auto& stream : ledger.streams()) newest = std::max(newest, stream.barrier);
  return newest;
}

}  // namespace

std::optional<Ingested> ingest(Store& store, const SigningKey& key, const std::string& node,
                               const Shipment& shipment, std::uint64_t run_quota_bytes) {
  auto transaction = store.begin();
  const auto row = transaction.run("lock_node", {node});
  if (row.is_null() || row.at("retired") == true) return std::nullopt;

  auto stream_ids = Json::array({shipment.stream});
  for (const auto& batch : shipment.batches) stream_ids.push_back(batch.stream);
  auto ledger = load_ledger(transaction, node, stream_ids);
  const auto barrier_before = newest_barrier(ledger);
  auto arrivals = ledger.enter(shipment);
  for (auto& [record, not_before] : arrivals)
    record.time = std::clamp(record.time, {}, latest_time);

  auto attribution = attribute(transaction, store.token_key(), arrivals, shipment.own_sources);
  const bool has_hits =
      std::ranges::any_of(attribution.records, [](auto& one) { return !one.credits.empty(); });
  apply_quota(transaction, attribution.records, run_quota_bytes);
  const auto last_seq = row.at("last_seq").get<std::int64_t>();
  auto links = copy_sightings(transaction, node, last_seq + 1, attribution.records);
  save_ledger(transaction, node, ledger);
  seal(transaction, key, std::move(links));
  const auto reply = transaction.run(
      "note_shipment", {node, dump_json(shipment.announcement),
                        last_seq + std::ssize(attribution.records), dump_json(shipment.status)});
  transaction.commit();
  return Ingested{reply.get<ShipmentReply>(), ledger.node_started(),
                  attribution.any_valid_token || newest_barrier(ledger) != barrier_before,
                  has_hits};
}

bool retire_node(Transaction& transaction, const std::string& node) {
  if (transaction.run("lock_node", {node}).is_null()) return false;
  auto ledger = load_ledger(transaction, node, Json::array());
  ledger.retire();
  save_ledger(transaction, node, ledger);
  transaction.run("retire_node", {node});
  return true;
}

}  // namespace canary
