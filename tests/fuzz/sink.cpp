// The ClientHello reader, and with it PROXY headers, HTTP/1 and HTTP/2: all that a sink port takes.
#include "http-sink/sink.hpp"

#include "common/evidence/token.hpp"
#include "tests/fuzz/decoded.hpp"
#include "tests/unit/support/memory_disk.hpp"

void canary::fuzz(std::string_view input) {
  if (input.empty()) return;
  const std::size_t piece_bytes = 1 + static_cast<std::uint8_t>(input.back()) * 3;
  const Address proxy("\1\2\3\4", 0);
  const SinkSettings settings{{"canary.test"}, {1024, 1024}, {{proxy, 32}}};
  MemoryDisk disk;
  Journal journal(disk, roomy_quota);
  const auto conversation = serve_sink(settings, journal)({proxy});
  Turn turn;
  for (std::size_t at = 0; at < input.size(); at += piece_bytes) {
    conversation->receive(input.substr(at, piece_bytes), turn);
    if (input[at] % 4 == 0) conversation->pause(turn);
  }
  conversation->end(turn);

  std::string recorded;
  for (const auto lane : lanes) {
    const auto batches = take_batches(journal, disk, lane);
    for (const auto& record : records_in(batches)) {
      require_printable_sighting(record);
      recorded.append(record.raw).append(" ").append(record.unwrapped).append(" ");
    }
  }
  // Every token that was sent is in some record.
  recorded = to_lower(recorded);
  for (const auto& token : find_tokens(input)) require(recorded.find(token) != std::string::npos);
}
