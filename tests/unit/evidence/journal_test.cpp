#include "common/evidence/journal.hpp"

#include <gmock/gmock.h>

#include "common/base/bytes.hpp"
#include "common/evidence/heartbeat.hpp"
#include "correlator/coverage/stream.hpp"
#include "tests/unit/support/memory_disk.hpp"

namespace canary {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

bool put(Journal& journal, std::string_view raw, RecordKind kind = RecordKind::dns) {
  const Record record{.kind = kind, .raw = raw};
  return journal.append({&record, 1});
}

std::vector<std::string> texts(Journal& journal, Disk& disk, Lane lane = Lane::bulk) {
  const auto batches = take_batches(journal, disk, lane);
  std::vector<std::string> found;
  for (const auto& record : records_in(batches)) found.emplace_back(record.raw);
  return found;
}

// The checksums were worked out with Python's zlib, from docs/formats.md.
TEST(Journal, HasTheDocumentedBytes) {
  EXPECT_EQ(to_hex(segment_header()), "434e52594a524e4c000000010847f8a7");
  std::string frame;
  put_frame(frame, checksum_seed("0123456789abcdef0123456789abcdef"), 7,
            {.kind = RecordKind::dns,
             .time = from_micros(258),
             .connection = 3,
             .unfinished = true,
             .raw = "hi"});
  EXPECT_EQ(to_hex(frame),
            "c1000042f9a04ad1"
            "000000000007"
            "0101"
            "0000000000000102"
            "0000000000000003" +
                std::string(72, '0') + "010000026869");
}

TEST(Journal, KeepsEveryPartOfARecord) {
  MemoryDisk disk;
  Journal journal(disk, roomy_quota);
  const Record record{
      RecordKind::http, from_micros(5),  9, {1}, {2}, true, true, true, true, {"\0\xff", 2}, "body",
      "name",           PackedAddress{3}};
  ASSERT_TRUE(journal.append({&record, 1}));
  EXPECT_THAT(records_in(take_batches(journal, disk, Lane::bulk)), ElementsAre(record));
}

TEST(Journal, PutsWhatMayHoldATokenAheadOfAFlood) {
  MemoryDisk disk;
  Journal journal(disk, roomy_quota);
  put(journal, "junk");
  put(journal, shaped_token());
  put(journal, "beat", RecordKind::heartbeat);
  EXPECT_THAT(texts(journal, disk, Lane::urgent), ElementsAre(shaped_token(), "beat"));
  EXPECT_THAT(texts(journal, disk, Lane::bulk), ElementsAre("junk"));
}

TEST(Journal, KeepsWhatWasSyncedThroughAPowerCut) {
  MemoryDisk disk;
  Journal before(disk, roomy_quota);
  put(before, "synced");
  before.sync();
  put(before, "not synced");
  disk.lose_power();
  Journal after(disk, roomy_quota);
  put(after, "next");
  EXPECT_NE(after.stream(), before.stream());
  EXPECT_THAT(texts(after, disk), ElementsAre("synced", "next"));
}

TEST(Journal, ReportsAFullDiskAndRecovers) {
  MemoryDisk disk;
  Journal journal(disk, roomy_quota);
  put(journal, "before");
  disk.full = true;
  for (int i = 0; i < 10; ++i) EXPECT_FALSE(put(journal, "lost"));
  EXPECT_EQ(disk.files.size(), 1);
  EXPECT_THAT(journal.take_failure(), Optional(HasSubstr("No space left")));
  disk.full = false;
  EXPECT_TRUE(put(journal, "after"));
  EXPECT_FALSE(journal.take_failure());
  EXPECT_THAT(texts(journal, disk), ElementsAre("before", "after"));
}

TEST(Journal, WritesNoMoreToAFileWhoseSyncFailed) {
  MemoryDisk disk;
  Journal journal(disk, roomy_quota);
  put(journal, "doubtful");
  disk.sync_fails = true;
  journal.sync();
  EXPECT_THAT(journal.take_failure(), Optional(HasSubstr("sync failed")));
  put(journal, "next");
  EXPECT_EQ(disk.files.size(), 2);
}

TEST(Journal, KeepsRoomForTokensAtItsQuotaAndFreesWhatIsShipped) {
  MemoryDisk disk;
  Journal journal(disk, 100'000);
  for (int i = 0; i < 1000; ++i) EXPECT_TRUE(put(journal, std::string(200, 'j')));
  EXPECT_GT(journal.counts().skipped, 700);
  std::size_t tokens = 0;
  while (put(journal, shaped_token())) ++tokens;
  EXPECT_GT(tokens, 150);
  EXPECT_THAT(journal.take_failure(), Optional(HasSubstr("quota")));

  EXPECT_EQ(texts(journal, disk, Lane::urgent).size(), tokens);
  EXPECT_EQ(texts(journal, disk).size() + journal.counts().skipped, 1000);
  EXPECT_LE(disk.files.size(), 1);
  EXPECT_TRUE(put(journal, shaped_token()));
}

TEST(Journal, HandsOutALongBacklogWholeAndInOrder) {
  MemoryDisk disk;
  Journal journal(disk, roomy_quota);
  std::vector<std::string> written;
  for (std::size_t i = 0; i < 40; ++i) {
    written.emplace_back(i * 20'011, static_cast<char>('A' + i));
    put(journal, written.back());
  }
  EXPECT_TRUE(texts(journal, disk) == written);
}

TEST(Journal, RefusesALaterFormatAndLeavesItAlone) {
  MemoryDisk disk;
  disk.files["000000000001." + std::string(32, 'a') + ".bulk"].bytes = segment_header(2);
  EXPECT_THROW(Journal(disk, roomy_quota), std::runtime_error);
  EXPECT_EQ(disk.files.size(), 1);
}

TEST(Journal, DoesNotTakeAFrameInsideAPacketForItsOwn) {
  MemoryDisk disk;
  Journal journal(disk, roomy_quota);
  std::string forged;
  put_frame(forged, 0, 1000, {.raw = "forged"});
  put(journal, forged);
  put(journal, "real");
  disk.files.begin()->second.bytes[segment_header_bytes] ^= 1;
  EXPECT_THAT(texts(journal, disk), ElementsAre("real"));
}

// A cleanly stopped process has left three tokens. Then the disk is damaged, and the node restarts.
class DamagedJournal : public testing::Test {
 protected:
  DamagedJournal() {
    Journal journal(intact_, roomy_quota);
    for (const char letter : {'a', 'b', 'c'}) put(journal, shaped_token(letter));
    put(journal, encode_heartbeat({.stopping = true}), RecordKind::heartbeat);
    stream_ = journal.stream();
  }

  // How many tokens the correlator gets, and whether it sees a gap.
  template <typename Damage>
  std::pair<std::size_t, bool> after(const Damage& damage) {
    auto disk = intact_;
    damage(disk.files.begin()->second.bytes);
    Journal journal(disk, roomy_quota);
    put(journal, encode_heartbeat({}), RecordKind::heartbeat);
    StreamTracker tracker("a", {{.id = stream_}}, {}, from_micros(1), 0);
    std::size_t tokens = 0;
    for (const auto& batch : take_batches(journal, disk, Lane::urgent)) {
      tokens += tracker.apply({.stream = journal.stream(), .batches = {batch}}).size();
    }
    return {tokens, !tracker.new_gaps().empty()};
  }

  [[nodiscard]] std::size_t size() const { return intact_.files.begin()->second.bytes.size(); }

 private:
  MemoryDisk intact_;
  std::string stream_;
};

TEST_F(DamagedJournal, UndamagedIsNoGap) {
  EXPECT_THAT(after([](std::string&) {}), testing::Pair(3, false));
}

TEST_F(DamagedJournal, CutAtAnyByteIsAGapAndKeepsWhatIsWhole) {
  constexpr std::size_t token_frame_bytes = 122;
  for (std::size_t cut = 0; cut < size(); ++cut) {
    const auto whole =
        (std::max(cut, segment_header_bytes) - segment_header_bytes) / token_frame_bytes;
    EXPECT_THAT(after([&](std::string& bytes) { bytes.resize(cut); }),
                testing::Pair(std::min<std::size_t>(whole, 3), true))
        << cut;
  }
}

TEST_F(DamagedJournal, AnyFlippedByteIsAGapAndCostsOneRecordAtMost) {
  for (std::size_t at = 0; at < size(); ++at) {
    EXPECT_THAT(after([&](std::string& bytes) { bytes[at] ^= 0x10; }),
                testing::Pair(testing::Ge(2), true))
        << at;
  }
}

}  // namespace
}  // namespace canary
