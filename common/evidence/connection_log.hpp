#pragma once

#include <string>
#include <string_view>

#include "common/evidence/journal.hpp"

// Writes the journal records of one TCP connection, so that a token is recorded even if it is split
// between messages or its message never ends. Only the connection's thread may call it.
namespace canary {

// Callers set a record's kind and bytes; this adds the
// rest. The accept is written with the first record, or at the first pause.
class ConnectionLog {
 public:
  ConnectionLog(Journal& journal, const PackedAddress& source, const PackedAddress& destination);

  // A trusted proxy has named the real source.
  void set_source(const PackedAddress& source);
  // A trusted proxy has named the real source of the next message only.
  void set_forwarded_source(const std::optional<PackedAddress>& source) { forwarded_ = source; }
  void enter_tls(std::string server_name);

  // A message that is about to be answered. False if it was not stored: do not answer it.
  bool write(Record message);

  // The peer is quiet, or a barrier is passing. `held` is the part of a message that has come so
  // far. It is written if it shows a token that it did not show at the last pause; with
  // `even_without_token`, if it has grown.
  bool pause(Record held, bool even_without_token = false);

  // The connection is over: writes whatever has not been written.
  bool close(Record held);

  // Bytes that need no record of their own. A token may still start in them.
  void skip(std::string_view bytes);
  // Bytes that belong to no message: they follow a refusal. The first 64 KiB are kept, and after
  // those each piece that may hold a token.
  void spill(std::string_view bytes);

  [[nodiscard]] const PackedAddress& source() const { return accept_.source; }
  [[nodiscard]] std::size_t held_bytes() const { return spilled_.size(); }

 private:
  [[nodiscard]] Record complete(Record record) const;
  bool append(const Record* record);
  void write_spilled();
  void write_split_token(std::string_view next);

  Journal& journal_;
  Record accept_;
  std::optional<PackedAddress> forwarded_;
  std::string server_name_;
  bool inside_tls_ = false;
  bool accept_written_ = false;
  std::size_t paused_bytes_ = 0;  // of the held message, when it was last written
  std::size_t paused_tokens_ = 0;
  // The end of the last bytes written, in case a token continues from there.
  std::string previous_tail_;
  std::string spilled_;
  bool spill_written_ = false;
};

}  // namespace canary
