// Opens TCP connections to port 443 on loopback at a steady rate, and sends its input on each.
// Usage: dialler ADDRESS SOURCE FIRST_PORT HELD RATE COUNT <BYTES
//
// It holds the latest HELD connections, from as many ports. It prints how many it made and in how
// many seconds, and then holds those for two seconds more. A RATE of zero is as fast as it can.

#include <arpa/inet.h>
#include <sys/socket.h>

#include <chrono>
#include <iostream>
#include <iterator>
#include <thread>
#include <vector>

#include "common/net/socket.hpp"

namespace {

using canary::Descriptor;
using Clock = std::chrono::steady_clock;

sockaddr_in socket_address(const std::string& address, std::size_t port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(port)), {inet_addr(address.c_str())}, {}};
}

// On loopback the handshake is over when connect() returns, unless the server had no room.
Descriptor dial(const sockaddr_in& from, const sockaddr_in& to, const std::string& bytes) {
  Descriptor client(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
  const linger reset{1, 0};  // so that its port is free at once
  setsockopt(client.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  const bool made =
      bind(client.get(), reinterpret_cast<const sockaddr*>(&from), sizeof from) == 0 &&
      (connect(client.get(), reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0 ||
       errno == EINPROGRESS) &&
      send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
  return made ? std::move(client) : Descriptor();
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto first_port = std::stoul(words.at(2));
  std::vector<Descriptor> held(std::stoul(words.at(3)));
  const auto rate = std::stoul(words.at(4));
  const auto count = std::stoul(words.at(5));
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});

  const auto begun = Clock::now();
  std::size_t made = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (rate != 0 && i % 16 == 0)
      std::this_thread::sleep_until(begun + std::chrono::microseconds(i * 1'000'000 / rate));
    auto& slot = held[i % held.size()];
    slot = Descriptor();
    slot = dial(socket_address(words[1], first_port + i % held.size()),
                socket_address(words[0], 443), bytes);
    made += slot ? 1 : 0;
  }
  std::cout << made << " " << std::chrono::duration<double>(Clock::now() - begun).count() << "\n"
            << std::flush;
  std::this_thread::sleep_for(std::chrono::seconds(2));
}
