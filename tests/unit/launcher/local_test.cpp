#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/tcp.h>

#include <random>

#include "common/base/bytes.hpp"
#include "launcher/local/firewall_rules.hpp"
#include "launcher/local/frame_responder.hpp"
#include "launcher/local/links.hpp"

namespace canary {
namespace {

using Names = std::vector<std::string>;

Names names_among(const std::vector<NetworkLink>& links) {
  Names names;
  for (const auto& link : links) names.push_back(link.name);
  return names;
}

TEST(SinglesOut, TellsRulesThatTreatTheRangeUnlikeTheInternet) {
  const std::pair<std::string_view, bool> cases[] = {
      {"ip daddr { 10.0.0.0/8, 203.0.113.0/24 } drop", true},
      {"-A FORWARD -d 203.0.112.0/23 -j REJECT", true},
      {"9:\tfrom 172.17.0.0/16 to 203.0.0.0/8 prohibit", true},
      {"blackhole 203.0.113.128/25", true},
      {"ip daddr 203.0.112.0-203.0.114.9 drop", true},
      {"{ 1.0.0.0-9.255.255.255, 11.0.0.0-203.0.112.255 } accept", true},
      {"{ 0.0.0.0/1, 128.0.0.0/2, 200.0.0.0/5 } accept", false},
      {"-d 0.0.0.0/0 -d 64.0.0.0/2 -d 0.0.0.0/1 -d 10.0.0.0/8 -d 10.0.0.0/8", false},
      {"ip daddr 128.0.0.0/1 drop", false},
      {"ip daddr 203.0.113.128 accept", false},
      {"ip daddr 203.0.114.0/24 drop / . 1.2/", false},
      {"", false},
  };
  for (const auto& [rules, expected] : cases)
    EXPECT_EQ(singles_out(rules, "203.0.113"), expected) << rules;
}

TEST(ClassifyLinks, TellsTheUplinksFromWhatStaysOnTheMachine) {
  const std::vector<NetworkLink> links{
      {1, "lo", "loopback"},
      {2, "eth0", "ether", "", "br0"},
      {3, "br0", "ether", "bridge", "", "", {{"192.168.1.20", 24}}},
      {4, "docker0", "ether", "bridge", "", "", {{"172.17.0.1", 16}}},
      {5, "veth1", "ether", "veth", "docker0"},
      {6, "wg0", "none", "wireguard"},
  };
  const auto found = classify_links(links, {{"", {"br0"}}, {"unreachable", {"lo"}}}, {});
  EXPECT_EQ(names_among(found.uplinks), Names{"eth0"});
  EXPECT_EQ(names_among(found.outer), (Names{"eth0", "br0", "wg0"}));
  EXPECT_EQ(found.machine.own, (Names{"192.168.1.20", "172.17.0.1/16"}));
  EXPECT_EQ(found.machine.outer, Names{"192.168.1.20/24"});
  EXPECT_TRUE(found.has_ipv4 && found.machine.obstacle.empty());
  EXPECT_THAT(classify_links(links, {{"", {"br0"}}}, {{"", {"wg0"}}}).machine.obstacle,
              testing::HasSubstr("the tunnel wg0"));
  EXPECT_THAT(classify_links(links, {{"blackhole", {""}}}, {}).machine.obstacle,
              testing::HasSubstr("no default route"));
}

TEST(FindOtherRoute, FindsPublicAddressesThatBypassTheUplink) {
  const auto links = classify_links(
      {{2, "eth0", "ether"}, {3, "veth1", "ether", "veth"}, {4, "wg0", "none", "wireguard"}},
      {{"", {"eth0"}}}, {});
  const std::pair<LinkRoute, std::string_view> cases[] = {
      {{"", {"wg0"}, "192.0.2.0/24"}, "192.0.2.0/24 through wg0"},
      {{"", {"", "eth0", "wg0"}, "192.0.2.9"}, "192.0.2.9 through wg0"},
      {{"", {"wg0"}, "2001:db8::/48"}, "2001:db8::/48 through wg0"},
      {{"", {"wg0"}, "10.0.0.0/7"}, "10.0.0.0/7 through wg0"},
      {{"", {"veth1"}, "192.0.2.0/24", "static", true}, "192.0.2.0/24 through veth1"},
      {{"", {"veth1"}, "192.0.2.9"}, ""},
      {{"", {"eth0"}, "192.0.2.0/24", "static", true}, ""},
      {{"", {"wg0"}, "192.0.2.0/24", "kernel"}, ""},
      {{"unreachable", {"wg0"}, "192.0.2.0/24"}, ""},
      {{"", {"wg0"}, "10.0.0.0/8"}, ""},
      {{"", {"wg0"}, "100.64.0.0/10"}, ""},
      {{"", {"wg0"}, "fd7a::/48"}, ""},
      {{"", {"wg0"}, "224.0.0.0/4"}, ""},
  };
  for (const auto& [route, expected] : cases)
    EXPECT_EQ(find_other_route(links, {route}), expected) << route.destination;
}

// Answers each piece with that piece, a thousand times.
struct Repeater : Conversation {
  explicit Repeater(std::string& all) : received(all) {}
  void receive(std::string_view bytes, Turn& turn) override {
    received += bytes;
    for (int i = 0; i < 1000; ++i) turn.reply += bytes;
  }
  [[nodiscard]] std::size_t held_bytes() const override { return 0; }
  std::string& received;
};

TEST(TcpResponder, TakesEachByteOnceAndInOrder) {
  std::string received;
  TcpResponder responder(
      [&](const Peer& /*peer*/) { return std::make_unique<Repeater>(received); });
  std::vector<std::string> replies;
  const auto send = [&](std::uint32_t sequence, std::uint32_t acknowledged, unsigned flags,
                        const std::string& payload) {
    std::string segment(4, '\0');
    put_number(segment, sequence, 4);
    put_number(segment, acknowledged, 4);
    put_number(segment, 0x5000U | flags, 2);
    replies.clear();
    responder.take(*Address::parse("10.0.0.2:5"), *Address::parse("203.0.113.7:22"),
                   segment + std::string(6, '\0') + payload,
                   [&](std::string reply) { replies.push_back(std::move(reply)); });
    return replies.empty() ? 0 : to_number(replies.back().substr(8, 4));
  };
  // The numbers wrap on the way.
  EXPECT_EQ(send(0xfffffffe, 0, TH_SYN, ""), 0xffffffff);
  EXPECT_EQ(send(0, 0xffffffff, TH_ACK, "too early"), 0);
  EXPECT_EQ(send(0xffffffff, 0xffffffff, TH_ACK, "ab"), 1);
  EXPECT_EQ(replies.size(), 4);
  EXPECT_EQ(send(0xffffffff, 0xffffffff, TH_ACK, "ab"), 1);
  EXPECT_EQ(send(1, 1999, TH_ACK | TH_FIN, "c"), 3);
  EXPECT_NE(replies.back().at(13) & TH_FIN, 0);
  EXPECT_EQ(received, "abc");
}

TEST(FrameResponder, AnswersOnlyToTheSenderWhateverTheFrame) {
  const Zone zone{"a.example.com", {*Address::parse_ip("203.0.113.7")}, {"ns1.a.example.com"}};
  std::size_t records = 0;
  FrameResponder responder(zone, [&](const Record& /*record*/) { ++records; });
  const auto request =
      hex_bytes(
          "020000000001 020000000002 0800 4500 0000 0000 0000 4006 0000 0a000002 cb007107"
          "0005 0050 00000001 00000001 5010 ffff 0000 0000") +
      "GET / HTTP/1.0\r\n\r\n";
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  std::size_t replies = 0;
  for (int i = 0; i < 5000; ++i) {
    auto frame = request;
    for (int change = 0; change < 3; ++change)
      frame[random() % frame.size()] = static_cast<char>(random());
    frame.resize(frame.size() - random() % 8);
    responder.answer(frame, [&](std::string_view reply) {
      ++replies;
      EXPECT_EQ(reply.substr(0, 6), frame.substr(6, 6));
    });
  }
  EXPECT_EQ(responder.finish(), std::nullopt);
  EXPECT_GT(std::min(replies, records), 100);
}

}  // namespace
}  // namespace canary
