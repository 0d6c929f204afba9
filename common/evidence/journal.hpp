#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/evidence/disk.hpp"
#include "common/evidence/record.hpp"

// The append-only record of all that this node has seen and not yet shipped. A failure to store is
// always reported, so that it becomes a coverage gap. Thread-safe.
namespace canary {

// Heartbeats and records that may hold a token are urgent: they never queue behind a flood.
enum class Lane : std::uint8_t { urgent, bulk };
constexpr std::array<Lane, 2> lanes = {Lane::urgent, Lane::bulk};
constexpr std::array<std::string_view, 2> lane_names = {"urgent", "bulk"};
constexpr const auto& names_of(Lane /*any*/) { return lane_names; }

struct Segment {
  std::string name;
  std::string stream;
  std::uint64_t size_bytes = 0;
  bool sealed = true;  // it will not grow
};

// Counted since the journal was opened.
struct JournalCounts {
  std::array<std::uint64_t, record_kinds> records{};  // by kind
  std::uint64_t skipped = 0;                          // token-free ones that were only counted
  std::uint64_t used_bytes = 0;                       // at present
};

// Each opening starts a stream with a random id and never touches older segments. A directory that
// was wiped or restored thus cannot yield a record that the correlator takes for a duplicate.
class Journal {
 public:
  // Throws if the directory holds a format from a later release.
  // `on_append` runs after each append, on the appending thread.
  Journal(Disk& disk, std::uint64_t quota_bytes, std::function<void()> on_append = [] {});

  [[nodiscard]] const std::string& stream() const { return stream_; }

  // True: the batch survives the death of this process, and after the next sync a power cut too.
  // False: it may be lost, take_failure() will say so, and it must not be answered.
  // Above three quarters of the quota, token-free records are counted instead of kept.
  bool append(std::span<const Record> batch);

  // One caller at a time.
  void sync();

  // Why a write or sync failed since the last call, if one did.
  std::optional<std::string> take_failure();
  [[nodiscard]] JournalCounts counts() const;

  // For JournalReader.
  [[nodiscard]] std::optional<Segment> oldest(Lane lane) const;
  void remove_oldest(Lane lane);
  // Makes the next record start a new segment.
  void seal(Lane lane);

 private:
  struct LaneState {
    std::deque<Segment> segments;
    std::shared_ptr<Disk::File> file;  // of the last segment, until that is sealed
    std::uint64_t last_index = 0;
    std::string frames;
  };
  struct Unsynced {
    Lane lane;
    std::shared_ptr<Disk::File> file;
  };

  LaneState& state(Lane lane) { return lanes_.at(static_cast<std::size_t>(lane)); }
  void adopt(const std::string& name, std::uint64_t size_bytes);
  bool write_frames(Lane lane);
  void start_segment(Lane lane);
  void seal_locked(Lane lane);

  Disk& disk_;
  const std::uint64_t quota_bytes_;
  const std::function<void()> on_append_;
  const std::string stream_;
  const std::uint32_t seed_;

  mutable std::mutex mutex_;
  std::array<LaneState, 2> lanes_;
  std::vector<Unsynced> unsynced_;
  std::uint64_t last_segment_number_ = 0;
  JournalCounts counts_;
  std::optional<std::string> failure_;
};

}  // namespace canary
