#include "common/evidence/heartbeat.hpp"
#include "tests/fuzz/decoded.hpp"
#include "tests/unit/support/memory_disk.hpp"

void canary::fuzz(std::string_view input) {
  // A checksum would keep the fuzzer out of these, so they get the input directly.
  decode_shipment(input);
  decode_heartbeat(input);
  if (const auto record = decode_record(input)) require_printable_sighting(*record);

  // Whatever stands between two frames, the reader finds both and reports the damage.
  const std::string stream(32, 'a');
  auto bytes = segment_header();
  put_frame(bytes, checksum_seed(stream), 1, {.raw = input});
  bytes += input;
  put_frame(bytes, checksum_seed(stream), 2, {.raw = "last"});
  MemoryDisk disk;
  disk.files["000000000001." + stream + ".bulk"].bytes = bytes;
  Journal journal(disk, roomy_quota);
  const auto batches = take_batches(journal, disk, Lane::bulk);
  const auto records = records_in(batches);
  require(records.size() == 2 && records[0].raw == input && records[1].raw == "last");
  require(batches.at(0).damaged_bytes == input.size());
}
