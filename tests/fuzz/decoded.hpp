#pragma once

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "correlator/decode/decode.hpp"
#include "tests/fuzz/fuzz.hpp"

// The check that several fuzzers share: whatever a record holds, its sighting must be text and JSON
// that PostgreSQL takes. Safe on any thread.
namespace canary {

inline void require_printable_sighting(const Record& record) {
  SightingDetail detail;
  auto text = decode_record_text(record, detail);
  require(parse_json_as<RawJson>(detail.json()).has_value());
  text += detail.json();
  require(printable_ascii(text, text.size()) == text);
}

}  // namespace canary
