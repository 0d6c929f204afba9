#include "correlator/ingest/sighting_rows.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/model/verdict/verdict.hpp"
#include "correlator/decode/decode.hpp"
#include "correlator/store/copy_rows.hpp"

namespace canary {
namespace {

struct Entry {
  std::int64_t id;
  std::int64_t seq;
  const Record* record;
  const Credit* credit;
  bool holds_bytes = true;
  std::optional<Time> accepted;
};

// Faster than dump_json, and enough for a sighting's detail: it is flat, and printable.
void put_detail(std::string& out, const Json& detail) {
  for (const auto& [key, value] : detail.get_ref<const Json::object_t&>()) {
    out.append(out.empty() ? "{\"" : ",\"").append(key).append("\":");
    if (!value.is_string()) {
      out += value.is_boolean() ? (value.get<bool>() ? "true" : "false")
                                : std::to_string(value.get<std::uint64_t>());
      continue;
    }
    out += '"';
    for (const char letter : value.get_ref<const std::string&>()) {
      if (letter == '"' || letter == '\\') out += '\\';
      out += letter;
    }
    out += '"';
  }
  out += '}';
}

// Returns the hash of each attributed row, one after the other.
std::string copy_entries(Transaction& transaction, const std::string& node, Time stored_at,
                         const std::vector<Entry>& entries) {
  std::string hashes;
  if (entries.empty()) return hashes;
  const bool attributed = entries.front().credit != nullptr;
  const std::string columns = "id, stored_at, time, seq, node, protocol, source, name, detail, raw";
  const auto target = attributed
                          ? "attributed_sightings (" + columns + ", environment, run, check_id)"
                          : "unattributed_sightings (" + columns + ")";
  auto next = entries.begin();
  auto detail = Json::object();
  std::string text;
  transaction.copy(target, [&](CopyRows& rows) {
    if (next == entries.end()) return false;
    const auto& [id, seq, record, credit, holds_bytes, accepted] = *next++;
    detail.clear();
    const auto name = decode_record_text(*record, detail);
    if (accepted) detail["accepted_at"] = format_time(*accepted);
    rows.begin_row(attributed ? 13 : 10);
    rows.add(id);
    rows.add(stored_at);
    rows.add(record->time);
    rows.add(seq);
    rows.add(node);
    rows.add(name_of(depth_of(record->kind)));
    rows.add_inet(Address(record->source).ip_bytes());
    rows.add(name);
    text.clear();
    put_detail(text, detail);
    rows.add(text);
    rows.add(holds_bytes ? record->raw : std::string_view());
    if (!attributed) return true;
    rows.add(credit->environment);
    rows.add(credit->run);
    rows.add(credit->check);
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
  for (const auto& one : records) count += std::max<std::size_t>(one.credits.size(), 1);
  const auto taken =
      transaction.run("take_sighting_ids",
                      {count, node, records.front().record->time, records.back().record->time});
  auto id = taken.at("id").get<std::int64_t>();

  std::vector<Entry> attributed;
  std::vector<Entry> unattributed;
  auto seq = first_seq;
  std::map<std::uint64_t, Time> accepts;
  for (const auto& [record, credits] : records) {
    if (record->kind == RecordKind::accept) accepts[record->connection] = record->time;
    if (credits.empty()) unattributed.push_back({id++, seq, record, nullptr});
    for (const auto& credit : credits) {
      attributed.push_back({id++, seq, record, &credit, &credit == &credits.back()});
      if (auto accept = accepts.extract(record->connection))
        attributed.back().accepted = accept.mapped();
    }
    ++seq;
  }
  const auto stored_at = taken.at("stored_at").get<Time>();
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
