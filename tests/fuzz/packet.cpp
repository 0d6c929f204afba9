#include "common/evidence/packet.hpp"

#include "tests/fuzz/decoded.hpp"
#include "tests/fuzz/fuzz.hpp"

void canary::fuzz(std::string_view input) {
  const auto record = read_packet(input);
  if (!record) return;
  require(record->tapped && record->raw.data() >= input.data() &&
          record->raw.data() + record->raw.size() <= input.data() + input.size());
  require_printable_sighting(*record);
  std::string stored;
  encode_record(*record, stored);
  require(decode_record(stored) == record);
}
