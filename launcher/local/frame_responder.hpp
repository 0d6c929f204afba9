#pragma once

#include "common/evidence/journal.hpp"
#include "dns-authority/authority.hpp"
#include "http-sink/sink.hpp"
#include "launcher/local/tcp_responder.hpp"

// The listener's DNS and web servers behind Ethernet frames: a frame in, frames out. It answers
// DNS, HTTP and HTTPS at their ports and gives a receipt at any other, as a hosted listener does.
// It also answers in place of any resolver that is asked about its zone. For one thread at a time.
namespace canary {

using RecordTaker = std::function<void(const Record&)>;

class FrameResponder {
 public:
  // `take` gets each record before it is answered.
  FrameResponder(const Zone& zone, RecordTaker take);

  // `frame` may be any bytes.
  void answer(std::string_view frame, const std::function<void(std::string_view)>& send);
  // Records what the open connections hold. Returns why records were lost, if any were.
  std::optional<std::string> finish();

 private:
  [[nodiscard]] std::unique_ptr<Conversation> converse(const Peer& peer) const;
  [[nodiscard]] std::string answer_query(const Record& query, bool is_ours) const;

  std::vector<Address> addresses_;
  RecordTaker take_;
  Authority authority_;
  SinkSettings sink_settings_;
  std::unique_ptr<Disk> disk_;
  Journal journal_;
  ConversationMaker dns_;
  ConversationMaker sink_;
  TcpResponder tcp_;
};

}  // namespace canary
