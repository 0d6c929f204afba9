#pragma once

#include <functional>
#include <string>

#include "common/evidence/journal_reader.hpp"
#include "listener/pulse.hpp"

namespace canary {

// Carries an encoded shipment to a correlator and returns its reply. Throws if there is none.
using Courier = std::function<std::string(const std::string& shipment)>;

// Ships a journal: in each shipment, the next of the urgent lane beside the next of the bulk lane.
class Shipper {
 public:
  Shipper(Journal& journal, Disk& disk, Pulse& pulse, Announcement announcement, Courier courier,
          std::vector<std::string> own_sources = {});

  struct Progress {
    bool shipped_records = false;
    bool new_barrier = false;
    std::optional<std::vector<Challenge>> challenges;  // nothing if no shipment went
  };
  // Sends one shipment; with `even_if_empty`, also when there is no record to put in it.
  // If it throws, the same records go next time.
  // It sets the backlog of `status`.
  Progress ship(bool even_if_empty, NodeStatus status = {});

 private:
  Journal& journal_;
  Pulse& pulse_;
  Announcement announcement_;
  Courier courier_;
  std::vector<std::string> own_sources_;
  std::array<JournalReader, 2> readers_;
  std::vector<Batch> unsent_;  // kept, so that each retry need not read and check them again
};

}  // namespace canary
