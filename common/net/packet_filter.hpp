#pragma once

#include <linux/filter.h>

#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "common/net/socket.hpp"

// Builds a program in classic BPF, which needs no privilege of its own. A load past a packet's end
// discards the packet. Each object is for one thread at a time.
namespace canary {

// The message has the remedy.
struct FilterTooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class PacketFilter {
 public:
  static constexpr std::uint32_t keep = 0xffffffff;
  static constexpr std::uint32_t discard = 0;

  void add(unsigned code, std::uint32_t value) {
    steps_.push_back({static_cast<std::uint16_t>(code), 0, 0, value});
  }
  void end_if(unsigned test, std::uint32_t value, std::uint32_t verdict) {
    branch(test, value, 0, verdict);
  }
  void end_unless(unsigned test, std::uint32_t value, std::uint32_t verdict) {
    branch(test, value, 1, verdict);
  }
  // Runs `inner` if the accumulator has that value, and goes on unless that ends the program.
  void add_if_equal(std::uint32_t value, const PacketFilter& inner);
  // Keeps the packet if it has these bytes at `offset`. Their number is a multiple of four.
  void keep_if_bytes(std::uint32_t offset, std::string_view bytes);
  // Keeps only a packet that could hold `length` letters and digits in a row. The index register
  // holds the length of the IP header.
  void end_by_text(std::size_t length);

  [[nodiscard]] const std::vector<sock_filter>& steps() const { return steps_; }

  // A packet socket for that EtherType on every link, from the IP header on, with a buffer for
  // bursts. It does not block. Throws a FilterTooLarge or a std::system_error.
  [[nodiscard]] Descriptor open_socket(std::uint16_t ether_type);

 private:
  void add_text_test(std::uint32_t at, std::uint8_t skip);
  void branch(unsigned test, std::uint32_t value, std::uint8_t skip_if_true, std::uint32_t verdict);

  std::vector<sock_filter> steps_;
};

}  // namespace canary
