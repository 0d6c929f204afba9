#include "dns-authority/header.hpp"

#include "common/base/bytes.hpp"

namespace canary {
namespace {

constexpr unsigned response_bit = 0x8000;
constexpr unsigned opcode_bits = 0x7800;
constexpr unsigned authoritative_bit = 0x0400;
constexpr unsigned truncated_bit = 0x0200;
constexpr unsigned recursion_desired_bit = 0x0100;
constexpr unsigned checking_disabled_bit = 0x0010;

unsigned flags_of(std::string_view message) {
  return static_cast<unsigned>(to_number(message.substr(2, 2)));
}

void set_word(std::string& message, std::size_t offset, unsigned value) {
  message[offset] = static_cast<char>(value >> 8U);
  message[offset + 1] = static_cast<char>(value);
}

std::size_t count_offset(Section section) { return 4 + 2 * static_cast<std::size_t>(section); }

}  // namespace

Screening screen_header(std::string_view message) {
  // Two servers that answered responses could be set talking to each other without end.
  if (message.size() < dns_header_bytes || (flags_of(message) & response_bit) != 0) {
    return Screening::ignore;
  }
  // RFC 8906 8.1.4 sends an unknown opcode with no question, and wants NOTIMP.
  if ((flags_of(message) & opcode_bits) != 0) return Screening::not_implemented;
  return section_count(message, Section::question) == 1 ? Screening::parse
                                                        : Screening::format_error;
}

void put_reply_header(std::string& reply, std::string_view query, Rcode rcode, bool authoritative) {
  const unsigned echoed = opcode_bits | recursion_desired_bit | checking_disabled_bit;
  reply += query.substr(0, 2);
  put_number(reply,
             response_bit | (flags_of(query) & echoed) | (authoritative ? authoritative_bit : 0) |
                 (static_cast<unsigned>(rcode) & 15U),
             2);
  reply.append(8, '\0');
}

unsigned section_count(std::string_view message, Section section) {
  return static_cast<unsigned>(to_number(message.substr(count_offset(section), 2)));
}

void set_section_count(std::string& message, Section section, unsigned count) {
  set_word(message, count_offset(section), count);
}

void truncate_reply(std::string& reply) {
  ByteReader reader(std::string_view(reply).substr(dns_header_bytes));
  if (section_count(reply, Section::question) == 1) {
    while (!reader.sized(1).empty()) {
    }
    reader.take(4);
  }
  reply.resize(reply.size() - reader.rest().size());
  set_word(reply, 2, flags_of(reply) | truncated_bit);
  for (const auto section : {Section::answer, Section::authority, Section::additional}) {
    set_section_count(reply, section, 0);
  }
}

}  // namespace canary
