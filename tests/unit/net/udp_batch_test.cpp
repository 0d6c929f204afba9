#include "common/net/udp_batch.hpp"

#include <gtest/gtest.h>
#include <netinet/udp.h>
#include <poll.h>

#include <random>

#include "common/net/socket.hpp"

namespace canary {
namespace {

struct Socket {
  Descriptor descriptor;
  Address address;

  explicit Socket(std::string_view ip)
      : descriptor(std::move(bind_udp(Address::parse_ip(ip).value_or(Address()), 1).front())) {
    sockaddr_storage bound{};
    socklen_t size = sizeof bound;
    getsockname(descriptor.get(), reinterpret_cast<sockaddr*>(&bound), &size);
    address = Address(bound);
  }

  void send(const Address& peer, std::string_view bytes) const {
    sockaddr_storage to{};
    const auto size = peer.to_socket_address(to);
    sendto(descriptor.get(), bytes.data(), bytes.size(), 0, reinterpret_cast<sockaddr*>(&to), size);
  }

  [[nodiscard]] bool readable(int timeout_ms) const {
    pollfd entry{descriptor.get(), POLLIN, 0};
    return poll(&entry, 1, timeout_ms) == 1;
  }

  // Each datagram, after its sender.
  [[nodiscard]] std::vector<std::string> take(std::size_t at_least) const {
    std::vector<std::string> taken;
    while (readable(taken.size() < at_least ? 10'000 : 0)) {
      std::string bytes(65536, '\0');
      sockaddr_storage from{};
      socklen_t size = sizeof from;
      const auto count = recvfrom(descriptor.get(), bytes.data(), bytes.size(), 0,
                                  reinterpret_cast<sockaddr*>(&from), &size);
      taken.push_back(Address(from).text() + bytes.substr(0, static_cast<std::size_t>(count)));
    }
    return taken;
  }
};

// Echoes what it is sent, except what starts with a zero.
void echo(const Socket& server, UdpBatch& batch, std::size_t count) {
  while (count > 0 && server.readable(10'000)) {
    for (auto& datagram : batch.receive()) {
      if (datagram.bytes.front() != '0') datagram.reply = datagram.bytes;
      --count;
    }
    batch.send_replies();
  }
}

// Client, address and size each change now and then, so that groups of all lengths form.
void expect_echoes(const Socket& server, unsigned change_one_in) {
  constexpr std::size_t count = 80;
  constexpr std::size_t sizes[] = {40, 41, 512, 513};
  const Socket clients[] = {Socket("127.0.0.1"), Socket("127.0.0.1")};
  UdpBatch batch(server.descriptor.get(), server.address);
  std::mt19937 random(change_one_in);
  const auto now_and_then = [&] { return random() % change_one_in == 0 ? 1U : 0U; };
  std::size_t client = 0;
  std::size_t size = 0;
  unsigned host = 0;
  for (int round = 0; round < 20; ++round) {
    std::vector<std::string> expected[2];
    for (std::size_t i = 1; i <= count; ++i) {
      client ^= now_and_then();
      size = (size + now_and_then()) % std::size(sizes);
      if (server.address.is_unspecified()) host ^= now_and_then();
      const Address asked({host == 0 ? "\x7f\0\0\1" : "\x7f\0\0\2", 4}, server.address.port());
      auto bytes = std::to_string(now_and_then() == 0 ? i : 0);
      bytes.resize(sizes[size], '.');
      clients[client].send(asked, bytes);
      if (bytes.front() != '0') expected[client].push_back(asked.text() + bytes);
    }
    echo(server, batch, count);
    for (const std::size_t i : {0U, 1U}) {
      ASSERT_EQ(clients[i].take(expected[i].size()), expected[i]) << "round " << round;
    }
  }
}

TEST(UdpBatch, EachReplyReachesItsSenderWholeFromTheAddressThatWasAsked) {
  for (const auto* ip : {"127.0.0.1", "0.0.0.0"}) {
    for (const unsigned change_one_in : {2U, 10U, 400U}) expect_echoes(Socket(ip), change_one_in);
  }
}

TEST(UdpBatch, RepliesOfOneSizeToOneSocketLeaveAsOnePacket) {
  const Socket server("127.0.0.1");
  const Socket client("127.0.0.1");
  const int on = 1;  // the client then gets a group as one packet
  ASSERT_EQ(setsockopt(client.descriptor.get(), SOL_UDP, UDP_GRO, &on, sizeof on), 0);
  for (const auto* bytes : {"one", "two", "three"}) client.send(server.address, bytes);
  UdpBatch batch(server.descriptor.get(), server.address);
  echo(server, batch, 3);
  const auto from = server.address.text();
  EXPECT_EQ(client.take(2), (std::vector{from + "onetwo", from + "three"}));
}

TEST(UdpBatch, RepliesLeaveOneByOneWhenTheKernelRefusesSegmentation) {
  for (const auto* ip : {"127.0.0.1", "0.0.0.0"}) {
    const Socket server(ip);
    const int on = 1;  // with no checksums, it refuses them all
    ASSERT_EQ(setsockopt(server.descriptor.get(), SOL_SOCKET, SO_NO_CHECK, &on, sizeof on), 0);
    expect_echoes(server, 10);
  }
}

}  // namespace
}  // namespace canary
