#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/evidence/record.hpp"

// The bytes of a journal segment: a header, then one frame for each record; see docs/formats.md. A
// reader finds every intact frame, and counts the damaged bytes between them. Safe on any thread.
namespace canary {

constexpr std::uint32_t journal_version = 1;
constexpr std::size_t segment_header_bytes = 16;
constexpr std::size_t max_frame_bytes = std::size_t{1} << 20U;

std::string segment_header(std::uint32_t version = journal_version);
// Nothing if the header is damaged.
std::optional<std::uint32_t> segment_version(std::string_view header);

// Checksums start from the stream's id, which no sender knows. A frame that someone wrote inside a
// packet thus cannot pass for a real one when a reader searches its way past damage.
std::uint32_t checksum_seed(std::string_view stream);

void put_frame(std::string& out, std::uint32_t seed, std::uint64_t index, const Record& record);

struct Frame {
  std::uint64_t index = 0;  // counts from 1, without holes, in each lane of a stream
  Record record;
  std::string_view bytes;
};

struct FrameScan {
  std::vector<Frame> frames;
  std::size_t consumed_bytes = 0;
  std::size_t damaged_bytes = 0;
};

// Finds every intact frame. With `more_follows` it stops before a frame that runs past the end of
// `bytes`; without, that frame is damage.
FrameScan scan_frames(std::string_view bytes, std::uint32_t seed, bool more_follows);

}  // namespace canary
