#pragma once

#include <functional>
#include <string>

#include "common/evidence/journal_reader.hpp"
#include "listener/heartbeat_sender.hpp"

// Ships a journal to a correlator. Each shipment has the next batch of each lane, so urgent records
// never wait behind bulk ones. Records stay in the journal until the correlator confirms them. For
// one thread at a time.
namespace canary {

// Carries an encoded shipment to a correlator and returns its reply. Throws if there is none.
using ShipmentTransport = std::function<std::string(const std::string& shipment)>;

class Shipper {
 public:
  Shipper(Journal& journal, Disk& disk, HeartbeatSender& heartbeats, Announcement announcement,
          ShipmentTransport transport, std::vector<std::string> own_sources = {});

  struct Progress {
    bool shipped_records = false;
    bool new_barrier = false;
    std::optional<std::vector<Challenge>> challenges;  // nothing if no shipment went
    std::size_t bytes = 0;
  };
  // Sends one shipment; with `even_if_empty`, also when there is no record to put in it.
  // If it throws, the same records go next time.
  // It sets the backlog of `status`.
  Progress ship(bool even_if_empty, NodeStatus status = {});

 private:
  Journal& journal_;
  HeartbeatSender& heartbeats_;
  Announcement announcement_;
  ShipmentTransport transport_;
  std::vector<std::string> own_sources_;
  std::array<JournalReader, 2> readers_;
  std::vector<Batch> unsent_;  // kept, so that each retry need not read and check them again
};

}  // namespace canary
