#include "listener/everything/tap.hpp"

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "common/evidence/packet.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

constexpr auto longest_wait = 100ms;
// Past either limit a token may be recorded twice, but it is never lost.
constexpr std::size_t max_waiting_bytes = 4 << 20;
constexpr std::size_t max_recorded = 16384;

std::size_t key_of(const PackedAddress& source, const PackedAddress& destination,
                   std::string_view token) {
  return std::hash<std::string>()(to_lower(token)
                                      .append(source.data(), source.size())
                                      .append(destination.data(), destination.size()));
}

}  // namespace

Tap::Tap(Journal& journal, PortSet private_ports)
    : journal_(journal), private_ports_(std::move(private_ports)) {
  writing_.start("tap", [this] { return write_waiting(longest_wait) ? Worker::Delay(20ms) : 1h; });
}

Tap::~Tap() {
  writing_.stop();
  flush();
}

bool Tap::is_private(const Record& record) const {
  return record.kind == RecordKind::tcp && !record.in_syn &&
         (private_ports_.contains(Address(record.source).port()) ||
          private_ports_.contains(Address(record.destination).port()));
}

void Tap::take(std::span<const Datagram> batch) {
  std::vector<Record> records;
  for (const auto& datagram : batch) {
    auto record = read_packet(datagram.bytes);
    if (!record || is_private(*record) || !may_hold_token(*record)) {
      ++ignored_packets_;
      continue;
    }
    record->time = wall_clock();
    if (record->kind != RecordKind::tcp || record->in_syn || !hold(*record))
      records.push_back(*record);
  }
  if (!records.empty()) journal_.append(records);
}

bool Tap::hold(const Record& record) {
  const std::lock_guard lock(mutex_);
  if (waiting_bytes_ >= max_waiting_bytes) return false;
  if (waiting_.empty()) writing_.wake();
  waiting_.push_back({boot_clock(), record, std::string(record.raw)});
  waiting_bytes_ += sizeof(Segment) + record.raw.size();
  return true;
}

void Tap::note_recorded(const Address& source, const Address& destination, std::string_view token) {
  const std::lock_guard lock(mutex_);
  if (recorded_[0].size() >= max_recorded) recorded_[1] = std::exchange(recorded_[0], {});
  recorded_[0].insert(key_of(source.packed(), destination.packed(), token));
}

bool Tap::was_recorded(const Segment& segment) const {
  return std::ranges::all_of(find_tokens(segment.bytes), [&](const std::string& token) {
    const auto key = key_of(segment.record.source, segment.record.destination, token);
    return recorded_[0].contains(key) || recorded_[1].contains(key);
  });
}

// The lock is held until they are in the journal, so that a flush cannot overtake them.
bool Tap::write_waiting(Duration least_age) {
  const std::lock_guard lock(mutex_);
  const auto due = boot_clock() - least_age;
  for (; !waiting_.empty() && waiting_.front().since <= due; waiting_.pop_front()) {
    auto& segment = waiting_.front();
    waiting_bytes_ -= sizeof(Segment) + segment.bytes.size();
    segment.record.raw = segment.bytes;
    if (!was_recorded(segment)) journal_.append({&segment.record, 1});
  }
  return !waiting_.empty();
}

}  // namespace canary
