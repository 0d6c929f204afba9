#include "common/evidence/journal.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "common/evidence/frame.hpp"

namespace canary {
namespace {

constexpr std::uint64_t max_segment_bytes = std::uint64_t{16} << 20U;

// An accept travels with the record that follows it, so that the two are ingested together.
Lane lane_of(std::span<const Record> batch, std::size_t position) {
  if (batch[position].kind == RecordKind::accept && position + 1 < batch.size()) ++position;
  const auto& record = batch[position];
  return record.kind == RecordKind::heartbeat || may_hold_token(record) ? Lane::urgent : Lane::bulk;
}

}  // namespace

Journal::Journal(Disk& disk, std::uint64_t quota_bytes, std::function<void()> on_append)
    : disk_(disk),
      quota_bytes_(quota_bytes),
      on_append_(std::move(on_append)),
      stream_(to_hex(random_bytes(16))),
      seed_(checksum_seed(stream_)) {
  for (const auto& [name, size_bytes] : disk_.list()) adopt(name, size_bytes);
}

void Journal::adopt(const std::string& name, std::uint64_t size_bytes) {
  const auto parts = split(name, '.');
  if (parts.size() != 3) return;
  const auto number = from_hex(parts[0]);
  const auto lane = enum_named<Lane>(parts[2]);
  if (!number || !lane || parts[1].size() != stream_.size() || !from_hex(parts[1])) return;

  const auto version = segment_version(disk_.read(name, 0, segment_header_bytes));
  if (version && *version != journal_version) {
    throw std::runtime_error("the journal segment " + name + " has format version " +
                             std::to_string(*version) +
                             ", from a later release.\nRun that release until it has shipped.");
  }
  state(*lane).segments.push_back({name, std::string(parts[1]), size_bytes});
  last_segment_number_ = std::max(last_segment_number_, to_number(*number));
  counts_.used_bytes += size_bytes;
}

bool Journal::append(std::span<const Record> batch) {
  bool stored = true;
  {
    const std::lock_guard lock(mutex_);
    const bool keep_bulk = counts_.used_bytes < quota_bytes_ / 4 * 3;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto lane = lane_of(batch, i);
      ++counts_.records.at(static_cast<std::size_t>(batch[i].kind));
      if (lane == Lane::urgent || keep_bulk) {
        put_frame(state(lane).frames, seed_, ++state(lane).last_index, batch[i]);
      } else {
        ++counts_.skipped;
      }
    }
    for (const auto lane : lanes) {
      if (state(lane).frames.empty()) continue;
      stored = write_frames(lane) && stored;
      state(lane).frames.clear();
    }
  }
  on_append_();
  return stored;
}

bool Journal::write_frames(Lane lane) {
  auto& target = state(lane);
  if (counts_.used_bytes >= quota_bytes_) {
    failure_ = "the journal has reached journal.quota";
    seal_locked(lane);
    return false;
  }
  try {
    if (!target.file) start_segment(lane);
    target.file->write(target.segments.back().size_bytes, target.frames);
  } catch (const std::system_error& error) {
    // The file may now end in half a frame, so nothing more is written to it.
    failure_ = "a journal write failed: " + error.code().message();
    seal_locked(lane);
    return false;
  }
  target.segments.back().size_bytes += target.frames.size();
  counts_.used_bytes += target.frames.size();
  if (std::ranges::find(unsynced_, target.file, &Unsynced::file) == unsynced_.end()) {
    unsynced_.push_back({lane, target.file});
  }
  // Only a sealed segment can be removed, so a segment stays a small part of the quota.
  if (target.segments.back().size_bytes >= std::min(max_segment_bytes, quota_bytes_ / 16)) {
    seal_locked(lane);
  }
  return true;
}

void Journal::start_segment(Lane lane) {
  std::string number;
  put_number(number, ++last_segment_number_, 6);
  const auto name = to_hex(number) + "." + stream_ + "." + name_of(lane);
  auto file = disk_.create(name);
  try {
    file->write(0, segment_header());
  } catch (const std::system_error&) {
    disk_.remove(name);  // otherwise a full disk would gain an empty file for every query
    throw;
  }
  state(lane).file = std::move(file);
  state(lane).segments.push_back({name, stream_, segment_header_bytes, false});
  counts_.used_bytes += segment_header_bytes;
}

void Journal::sync() {
  std::vector<Unsynced> files;
  {
    const std::lock_guard lock(mutex_);
    files.swap(unsynced_);
  }
  for (const auto& [lane, file] : files) {
    try {
      file->sync();
    } catch (const std::system_error& error) {
      // The kernel forgets the pages that it failed to write: a second sync would report success
      // wrongly.
      const std::lock_guard lock(mutex_);
      failure_ = "a journal sync failed: " + error.code().message();
      if (state(lane).file == file) seal_locked(lane);
    }
  }
}

std::optional<std::string> Journal::take_failure() {
  const std::lock_guard lock(mutex_);
  return std::exchange(failure_, std::nullopt);
}

JournalCounts Journal::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

std::optional<Segment> Journal::oldest(Lane lane) const {
  const std::lock_guard lock(mutex_);
  const auto& segments = lanes_.at(static_cast<std::size_t>(lane)).segments;
  if (segments.empty()) return std::nullopt;
  return segments.front();
}

void Journal::remove_oldest(Lane lane) {
  const auto segment = oldest(lane);
  if (!segment) return;
  disk_.remove(segment->name);
  const std::lock_guard lock(mutex_);
  state(lane).segments.pop_front();
  counts_.used_bytes -= segment->size_bytes;
}

void Journal::seal(Lane lane) {
  const std::lock_guard lock(mutex_);
  seal_locked(lane);
}

void Journal::seal_locked(Lane lane) {
  if (!state(lane).file) return;
  state(lane).file.reset();
  state(lane).segments.back().sealed = true;
}

}  // namespace canary
