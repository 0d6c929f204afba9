#include "common/evidence/connection_log.hpp"

#include <algorithm>
#include <atomic>

#include "common/evidence/token.hpp"

namespace canary {
namespace {

constexpr std::size_t spill_piece_bytes = std::size_t{64} << 10U;

// Starts from the time, so that a node's connections keep distinct numbers across restarts.
std::uint64_t next_connection() {
  static std::atomic<std::uint64_t> last{static_cast<std::uint64_t>(to_micros(wall_clock()))};
  return ++last;
}

std::string_view tail(std::string_view bytes) {
  return bytes.substr(bytes.size() - std::min(bytes.size(), token_length - 1));
}

}  // namespace

ConnectionLog::ConnectionLog(Journal& journal, const PackedAddress& source,
                             const PackedAddress& destination)
    : journal_(journal),
      accept_{RecordKind::accept, wall_clock(), next_connection(), source, destination} {}

void ConnectionLog::set_source(const PackedAddress& source) {
  if (!accept_.relay) accept_.relay = accept_.source;
  accept_.source = source;
}

void ConnectionLog::enter_tls(std::string server_name) {
  inside_tls_ = true;
  server_name_ = std::move(server_name);
}

Record ConnectionLog::complete(Record record) const {
  record.time = wall_clock();
  record.connection = accept_.connection;
  record.source = forwarded_.value_or(accept_.source);
  record.destination = accept_.destination;
  record.relay = forwarded_ && !accept_.relay ? accept_.source : accept_.relay;
  record.inside_tls = inside_tls_;
  record.server_name = server_name_;
  return record;
}

bool ConnectionLog::append(const Record* record) {
  Record batch[2];
  std::size_t count = 0;
  if (!accept_written_) batch[count++] = accept_;
  if (record != nullptr) batch[count++] = complete(*record);
  accept_written_ = true;
  return count == 0 || journal_.append({batch, count});
}

bool ConnectionLog::write(Record message) {
  paused_bytes_ = paused_tokens_ = 0;
  write_split_token(message.raw);
  skip(message.raw);
  const bool stored = append(&message);
  forwarded_.reset();
  return stored;
}

bool ConnectionLog::pause(Record held, bool even_without_token) {
  if (!find_token(previous_tail_ + spilled_).empty()) write_spilled();
  write_split_token(held.raw);
  const auto tokens = find_tokens(held.raw).size() + find_tokens(held.unwrapped).size();
  const bool grown = held.raw.size() > paused_bytes_;
  if (tokens <= paused_tokens_ && !(even_without_token && grown)) return append(nullptr);
  paused_tokens_ = tokens;
  paused_bytes_ = held.raw.size();
  held.unfinished = true;
  return append(&held);
}

bool ConnectionLog::close(Record held) {
  const bool stored = pause(held, true);
  write_spilled();
  return stored;
}

void ConnectionLog::skip(std::string_view bytes) {
  previous_tail_ += tail(bytes);
  previous_tail_.erase(0, previous_tail_.size() - tail(previous_tail_).size());
}

// A wrong length can cut a token in two, between one message and the next.
void ConnectionLog::write_split_token(std::string_view next) {
  std::array<char, 2 * token_length> both{};
  auto size = previous_tail_.copy(both.data(), token_length);
  size += next.copy(&both.at(size), token_length - 1);
  const Record token{.kind = inside_tls_ ? RecordKind::tls : RecordKind::tcp,
                     .unfinished = true,
                     .raw = find_token({both.data(), size})};
  if (token.raw.empty()) return;
  append(&token);
  previous_tail_.clear();
}

void ConnectionLog::spill(std::string_view bytes) {
  spilled_ += bytes;
  if (spilled_.size() >= spill_piece_bytes) write_spilled();
}

void ConnectionLog::write_spilled() {
  if (spilled_.empty()) return;
  write_split_token(spilled_);
  const Record piece{
      .kind = inside_tls_ ? RecordKind::tls : RecordKind::tcp, .unfinished = true, .raw = spilled_};
  if (!spill_written_ || may_hold_token(piece)) append(&piece);
  spill_written_ = true;
  skip(spilled_);
  spilled_ = {};
}

}  // namespace canary
