#include "listener/everything/tap.hpp"

#include <gtest/gtest.h>

#include "common/base/bytes.hpp"
#include "common/evidence/packet.hpp"
#include "tests/unit/support/memory_disk.hpp"

namespace canary {
namespace {

// From 192.0.2.7 to 192.0.2.1, with the length left open.
std::string v4(const std::string& protocol, const std::string& fragment = "0000") {
  return "4500 0000 0000 " + fragment + " 40" + protocol + "0000 c0000207 c0000201";
}

// From ::7 to ::1.
std::string v6(const std::string& next) {
  const std::string zeros(30, '0');
  return "60000000 0000 " + next + "40" + zeros + "07" + zeros + "01";
}

// Each from port 40000.
const std::string udp_123 = "9c40 007b 0000 0000";
std::string tcp(const std::string& port, const std::string& offset_and_flags) {
  return "9c40" + port + "00000001 00000000" + offset_and_flags + "ffff 0000 0000";
}

TEST(Packet, OfAnotherIcmpTypeCountsOnlyIfItQuotesNothing) {
  const auto read = [](const std::string& hex) {
    return read_packet(from_hex(hex).value() + "\npayload");
  };
  EXPECT_EQ(read(v4("01") + "0d00 0000 0000 0000").value().raw, "\npayload");
  EXPECT_EQ(read(v6("3a") + "0100 0000 0000 0000").value().raw, "\npayload");
  EXPECT_FALSE(read(v4("01") + "0303 0000 0000 0000" + v4("11") + udp_123));
  EXPECT_FALSE(read(v4("01") + "0000 0000 0001 0001"));
}

TEST(Packet, IsReadDownToItsPayload) {
  const struct {
    std::string name, hex;
    std::optional<SweepProtocol> protocol;
    std::string destination;
  } cases[] = {
      {"UDP", v4("11") + udp_123, SweepProtocol::udp, "192.0.2.1:123"},
      {"IP options", "46" + v4("11").substr(2) + "01010101" + udp_123, SweepProtocol::udp,
       "192.0.2.1:123"},
      {"a first fragment", v4("11", "2000") + udp_123, SweepProtocol::udp, "192.0.2.1:123"},
      {"a later fragment", v4("11", "00b9"), SweepProtocol::udp, "192.0.2.1:0"},
      {"a segment", v4("06") + tcp("0016", "5018"), SweepProtocol::tcp, "192.0.2.1:22"},
      {"a SYN with options", v4("06") + tcp("01bb", "6002") + "020405b4", SweepProtocol::syn,
       "192.0.2.1:443"},
      {"an echo request", v4("01") + "0800 0000 0001 0001", SweepProtocol::echo, "192.0.2.1:0"},
      {"UDP over IPv6", v6("11") + udp_123, SweepProtocol::udp, "[::1]:123"},
      {"two extension headers",
       v6("00") + "3c00 000000000000" + "0601" + std::string(28, '0') + tcp("0016", "5018"),
       SweepProtocol::tcp, "[::1]:22"},
      {"a first IPv6 fragment", v6("2c") + "1100 0001 00000001" + udp_123, SweepProtocol::udp,
       "[::1]:123"},
      {"an IPv6 echo request", v6("3a") + "8000 0000 0001 0001", SweepProtocol::echo, "[::1]:0"},
      {"GRE, with its number as the port", v4("2f"), SweepProtocol::ip, "192.0.2.1:47"},
      {"ESP over IPv6", v6("32"), SweepProtocol::ip, "[::1]:50"},
      {"an echo reply", v4("01") + "0000 0000 0001 0001"},
      {"an error, which quotes", v4("01") + "0303 0000 0000 0000"},
      {"a later fragment of TCP", v4("06", "00b9") + tcp("0016", "5018")},
      {"a TCP header that is too short", v4("06") + tcp("0016", "1018")},
      {"a TCP header past the end", v4("06") + tcp("0016", "f018")},
      {"an extension header past the end", v6("00") + "11ff"},
      {"no IP", "00"},
  };
  for (const auto& row : cases) {
    const auto packet = from_hex(row.hex).value() + "payload";
    const auto record = read_packet(packet);
    ASSERT_EQ(record.has_value(), row.protocol.has_value()) << row.name;
    if (!record) continue;
    EXPECT_EQ(sweep_protocol_of(*record), row.protocol) << row.name;
    EXPECT_EQ(Address(record->destination).text(), row.destination) << row.name;
    EXPECT_EQ(record->raw, "payload") << row.name;
  }
}

TEST(Packet, LosesTheLinksPadding) {
  const auto packet =
      from_hex("4500 001d" + v4("11").substr(9) + udp_123).value() + "x" + "padding";
  EXPECT_EQ(read_packet(packet).value().raw, "x");
}

TEST(Tap, KeepsWhatMayHoldATokenAndNoSocketHas) {
  const auto token = shaped_token();
  auto another = token;
  another.back() = another.back() == 'a' ? 'b' : 'a';
  const struct {
    std::string name, hex, payload;
    std::uint64_t kept;
  } cases[] = {
      {"a datagram", v4("11") + udp_123, token, 1},
      {"one with no token", v4("11") + udp_123, "private", 0},
      {"another program's segment", v4("06") + tcp("0016", "5018"), token, 1},
      {"one with no token", v4("06") + tcp("0016", "5018"), "private", 0},
      {"a segment that a socket recorded", v4("06") + tcp("0355", "5018"), token, 0},
      {"a second token on that connection", v4("06") + tcp("0355", "5018"), another, 1},
      {"its SYN", v4("06") + tcp("0355", "5002"), token, 1},
      {"the database's traffic", v4("06") + tcp("1538", "5018"), token, 0},
      {"a SYN to the database", v4("06") + tcp("1538", "5002"), token, 1},
  };
  for (const auto& row : cases) {
    MemoryDisk disk;
    Journal journal(disk, roomy_quota);
    Tap tap(journal, {5432, 5432});
    tap.note_recorded(Address::parse("192.0.2.7:40000").value(),
                      Address::parse("192.0.2.1:853").value(), token);
    const auto packet = from_hex(row.hex).value() + row.payload;
    tap.take({{Datagram{.bytes = packet}}});
    tap.flush();
    std::uint64_t kept = 0;
    for (const auto count : journal.counts().records) kept += count;
    EXPECT_EQ(kept, row.kept) << row.name;
  }
}

}  // namespace
}  // namespace canary
