#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.hpp"
#include "common/evidence/announcement.hpp"

// A heartbeat is a listener's statement that it was recording. Coverage is computed from
// heartbeats, so each possible loss must appear in one. These are plain values, for any thread.
namespace canary {

// Something that may have arrived and was not recorded.
struct Loss {
  std::string cause;
  std::vector<Endpoint> endpoints;  // empty: all of the node's
  bool inside_tls = false;          // each ClientHello was recorded
  bool only_idle = false;           // only connections past their grace period were closed

  bool operator==(const Loss&) const = default;

  void fields(JsonFields& json);
};

// A node's statement, in its journal, that `losses` is all that it has lost since the last
// heartbeat. Its time comes from the correlator, so that no verdict rests on the node's clock.
struct Heartbeat {
  Time heard_at;             // the correlator's time in the last reply before this heartbeat
  std::int64_t barrier = 0;  // all that arrived before this barrier was issued is in the journal
  Duration uptime{};
  bool stopping = false;  // the sockets are closed, and this is the stream's last record
  std::vector<Loss> losses;

  void fields(JsonFields& json);
};

std::string encode_heartbeat(const Heartbeat& heartbeat);
std::optional<Heartbeat> decode_heartbeat(std::string_view bytes);

}  // namespace canary
