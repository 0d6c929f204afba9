#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Reads and writes the twelve-byte header of a DNS message. screen_header() accepts any bytes; the
// other functions need a whole header. Safe on any thread.
namespace canary {

constexpr std::size_t dns_header_bytes = 12;

enum class Rcode : std::uint8_t {
  no_error = 0,
  format_error = 1,
  not_implemented = 4,
  refused = 5,
  bad_version = 16,
};

enum class Screening : std::uint8_t { parse, ignore, not_implemented, format_error };
Screening screen_header(std::string_view message);

// The header of a reply to `query`, with every count zero.
void put_reply_header(std::string& reply, std::string_view query, Rcode rcode, bool authoritative);

enum class Section : std::uint8_t { question, answer, authority, additional };
unsigned section_count(std::string_view message, Section section);
void set_section_count(std::string& message, Section section, unsigned count);

// Cuts one of our replies down to its question and sets TC, which sends a resolver to TCP.
void truncate_reply(std::string& reply);

}  // namespace canary
