#include "correlator/ingest/quota.hpp"

#include <map>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/model/verdict/verdict.hpp"

namespace canary {

namespace {

// About what a row and its index entries take, beside the record's bytes.
constexpr std::uint64_t row_bytes = 512;

}  // namespace

bool RunUsage::admit(const std::string& token_and_depth, std::uint64_t size, std::uint64_t quota) {
  const bool kept = firsts.insert(token_and_depth).second || bytes + size <= quota;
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
  auto usage = transaction.get<std::map<std::string, RunUsage>>("lock_usage", {to_json(runs)});

  for (auto& one : records) {
    if (one.matches.empty()) continue;
    const auto& record = *one.record;
    const auto depth = " " + std::string(name_of(depth_of(record.kind)));
    std::set<const RunUsage*> charged;  // for the record's bytes
    std::erase_if(one.matches, [&](const TokenMatch& match) {
      auto& used = usage.at(match.run);
      const auto size = row_bytes + (charged.contains(&used) ? 0 : record.raw.size());
      if (!used.admit(std::to_string(match.number) + depth, size, quota)) return true;
      charged.insert(&used);
      return false;
    });
    if (one.matches.empty()) one.record = nullptr;
  }
  std::erase_if(records, [](const Attributed& one) { return one.record == nullptr; });
  transaction.run("save_usage", {to_json(usage)});
}

}  // namespace canary
