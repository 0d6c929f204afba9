#include "correlator/ingest/sighting_rows.hpp"

#include <algorithm>
#include <map>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/model/verdict/verdict.hpp"
#include "correlator/decode/decode.hpp"
#include "correlator/store/copy_rows.hpp"

namespace canary {
namespace {

struct Entry {
  std::int64_t id;
  std::int64_t seq;
  const Record* record;
  const TokenMatch* match;
  bool holds_bytes = true;
  std::optional<Time> accepted;
};

struct TakenIds {
  std::int64_t id = 0;  // the first
  Time stored_at;

  void fields(JsonFields& json) {
    json.required("id", id);
    json.required("stored_at", stored_at);
  }
};

// Returns the hash of each attributed row, one after the other.
std::string copy_entries(Transaction& transaction, const std::string& node, Time stored_at,
                         const std::vector<Entry>& entries) {
  std::string hashes;
  if (entries.empty()) return hashes;
  const bool attributed = entries.front().match != nullptr;
  const std::string columns = "id, stored_at, time, seq, node, protocol, source, name, detail, raw";
  const auto target = attributed
                          ? "attributed_sightings (" + columns + ", environment, run, check_id)"
                          : "unattributed_sightings (" + columns + ")";
  auto next = entries.begin();
  SightingDetail detail;
  transaction.copy(target, [&](CopyRows& rows) {
    if (next == entries.end()) return false;
    const auto& [id, seq, record, match, holds_bytes, accepted] = *next++;
    detail.clear();
    const auto name = decode_record_text(*record, detail);
    if (accepted) detail.set_text("accepted_at", format_time(*accepted));
    rows.begin_row(attributed ? 13 : 10);
    rows.add(id);
    rows.add(stored_at);
    rows.add(record->time);
    rows.add(seq);
    rows.add(node);
    rows.add(name_of(depth_of(record->kind)));
    rows.add_inet(Address(record->source).ip_bytes());
    rows.add(name);
    rows.add(detail.json());
    rows.add(holds_bytes ? record->raw : std::string_view());
    if (!attributed) return true;
    rows.add(match->environment);
    rows.add(match->run);
    rows.add(match->check);
    hashes += sha256(rows.row());
    return true;
  });
  return hashes;
}

}  // namespace

std::vector<Link> copy_sightings(Transaction& transaction, const std::string& node,
                                 std::int64_t first_seq, std::span<const Attributed> records) {
  if (records.empty()) return {};
  std::size_t count = 0;
  for (const auto& one : records) count += std::max<std::size_t>(one.matches.size(), 1);
  const auto taken = transaction.get<TakenIds>(
      "take_sighting_ids",
      {count, node, records.front().record->time, records.back().record->time});
  auto id = taken.id;

  std::vector<Entry> attributed;
  std::vector<Entry> unattributed;
  auto seq = first_seq;
  std::map<std::uint64_t, Time> accepts;
  for (const auto& [record, matches] : records) {
    if (record->kind == RecordKind::accept) accepts[record->connection] = record->time;
    if (matches.empty()) unattributed.push_back({id++, seq, record, nullptr});
    for (const auto& match : matches) {
      attributed.push_back({id++, seq, record, &match, &match == &matches.back()});
      if (auto accept = accepts.extract(record->connection))
        attributed.back().accepted = accept.mapped();
    }
    ++seq;
  }
  const auto stored_at = taken.stored_at;
  copy_entries(transaction, node, stored_at, unattributed);
  const auto hashes = copy_entries(transaction, node, stored_at, attributed);
  if (attributed.empty()) return {};
  return {{.kind = "sightings",
           .first = attributed.front().id,
           .last = attributed.back().id,
           .at = to_micros(stored_at),
           .rows = std::ssize(attributed),
           .digest = to_hex(sha256(hashes))}};
}

}  // namespace canary
