#include "correlator/ingest/quota.hpp"

#include <algorithm>
#include <map>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/model/verdict/verdict.hpp"

namespace canary {

namespace {

// About what a row and its index entries take, beside the record's bytes.
constexpr std::uint64_t row_bytes = 512;
// A sighting that is shipped alone has a link of the chain to itself.
constexpr std::uint64_t link_bytes = 512;
// Its name and details are escaped, which takes up to five times their bytes.
constexpr std::uint64_t max_decoded_bytes = 8 << 10;
constexpr std::uint64_t max_standing_bytes = 1 << 20;
// As much as a look-up can take.
constexpr std::uint64_t small_sighting_bytes = 4 << 10;

// A standing token's quota is a promise about the whole database, so it is charged the worst case.
std::uint64_t size_of(const TokenMatch& match, std::uint64_t raw_bytes, bool holds_bytes) {
  const auto size = row_bytes + (holds_bytes ? raw_bytes : 0);
  return match.is_standing ? size + link_bytes + std::min(5 * raw_bytes, max_decoded_bytes) : size;
}

bool admit_match(RunUsage& used, const TokenMatch& match, Depth depth, std::uint64_t size,
                 std::uint64_t run_bytes) {
  const auto key = std::to_string(match.number) + " " + name_of(depth);
  if (!match.is_standing) return used.admit(key, size, run_bytes);
  const auto quota = std::min(run_bytes, max_standing_bytes);
  return used.admit(key, size, quota, quota + max_standing_bytes / 2);
}

// A damaged row starts again from nothing.
std::map<std::string, RunUsage> lock_usage(Transaction& transaction,
                                           const std::set<std::string>& runs) {
  std::map<std::string, RunUsage> usage;
  for (const auto& [run, row] :
       transaction.get<std::map<std::string, RawJson>>("lock_usage", {to_json(runs)}))
    usage[run] = parse_json_as<RunUsage>(row.text).value_or(RunUsage());
  return usage;
}

}  // namespace

bool RunUsage::admit(const std::string& token_and_depth, std::uint64_t size, std::uint64_t quota,
                     std::uint64_t quota_for_firsts) {
  const bool may_be_first = size <= small_sighting_bytes || bytes + size <= quota_for_firsts;
  const bool kept =
      (may_be_first && firsts.insert(token_and_depth).second) || bytes + size <= quota;
  if (kept) bytes += size;
  left_out += kept ? 0 : 1;
  return kept;
}

void apply_quota(Transaction& transaction, std::vector<Attributed>& records, std::uint64_t quota) {
  std::set<std::string> runs;
  for (const auto& record : records) {
    for (const auto& match : record.matches) runs.insert(match.run);
  }
  if (runs.empty()) return;
  auto usage = lock_usage(transaction, runs);

  // Each has an accept with no token, which would otherwise be stored for every repetition.
  std::set<std::uint64_t> connections_left_out;
  for (auto& one : records) {
    if (one.matches.empty()) continue;
    const auto& record = *one.record;
    const bool is_standing = one.matches.front().is_standing;
    std::set<const RunUsage*> charged;  // for the record's bytes
    std::erase_if(one.matches, [&](const TokenMatch& match) {
      auto& used = usage.at(match.run);
      const auto size = size_of(match, record.raw.size(), !charged.contains(&used));
      if (!admit_match(used, match, depth_of(record.kind), size, quota)) return true;
      charged.insert(&used);
      return false;
    });
    if (!one.matches.empty()) continue;
    if (is_standing && record.connection != 0) connections_left_out.insert(record.connection);
    one.record = nullptr;
  }
  std::erase_if(records, [&](const Attributed& one) {
    return one.record == nullptr ||
           (one.matches.empty() && connections_left_out.contains(one.record->connection));
  });
  transaction.run("save_usage", {to_json(usage)});
}

}  // namespace canary
