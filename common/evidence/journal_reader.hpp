#pragma once

#include <optional>

#include "common/evidence/journal.hpp"
#include "common/evidence/shipment.hpp"

// Reads a journal for shipping. No record is removed before the correlator has committed it. Each
// reader is for one thread, while others may append.
namespace canary {

// Hands out one lane's records, oldest first, and frees their disk space once they are stored.
// A new reader starts again at the oldest segment; the correlator drops what it already has.
class JournalReader {
 public:
  JournalReader(Journal& journal, Disk& disk, Lane lane)
      : journal_(journal), disk_(disk), lane_(lane) {}

  // The same records until advance() is called; nothing if all are shipped. Damage is skipped
  // and counted in the batch, never dropped quietly.
  std::optional<Batch> peek();
  // The correlator has committed what peek() last returned.
  void advance() { offset_ = peeked_to_; }
  // How much of its oldest segment it has handed out.
  [[nodiscard]] std::uint64_t peeked_bytes() const { return peeked_to_; }

 private:
  Batch read(const Segment& segment);

  Journal& journal_;
  Disk& disk_;
  Lane lane_;
  std::uint64_t offset_ = 0;
  std::uint64_t peeked_to_ = 0;
};

}  // namespace canary
