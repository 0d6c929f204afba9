#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/evidence/record.hpp"

// Decodes a record's raw bytes into what a sighting shows. Any bytes decode to something, and all
// text comes out printable. It uses no database code, so that the fuzzers can link it alone. Safe
// on any thread.
namespace canary {

// A sighting's `detail`: a flat JSON object whose members depend on the protocol. It is written by
// hand because ingest makes one for every record. Each key must be a string literal.
class SightingDetail {
 public:
  void set_text(std::string_view key, std::string_view printable_text);
  void set_number(std::string_view key, std::uint64_t number) { set(key, std::to_string(number)); }
  void set_flag(std::string_view key, bool flag = true) { set(key, flag ? "true" : "false"); }
  void clear() { members_.clear(); }

  // The members are in the order in which each was first set.
  [[nodiscard]] std::string json() const;

 private:
  void set(std::string_view key, std::string json);

  std::vector<std::pair<std::string_view, std::string>> members_;
};

// Fills `detail`. Returns the query name, SNI or Host as it arrived; empty if there is none.
std::string decode_record_text(const Record& record, SightingDetail& detail);

// The parts of decode_record_text() for each protocol.
std::string decode_dns(std::string_view message, SightingDetail& detail);
std::string decode_http(const Record& record, SightingDetail& detail);

}  // namespace canary
