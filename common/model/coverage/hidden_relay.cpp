#include "common/model/coverage/hidden_relay.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace canary {
namespace {

using PeerCounts = std::map<Address, std::size_t>;

// Adds one for each peer that got a packet. False if none did.
bool count_peers(PeerCounts& counts, std::span<const Departure> departures, Time from, Time to) {
  std::set<Address> peers;
  for (auto one = std::ranges::lower_bound(departures, from, {}, &Departure::time);
       one != departures.end() && one->time <= to; ++one)
    peers.insert(one->peer);
  for (const auto& peer : peers) ++counts[peer];
  return !peers.empty();
}

}  // namespace

std::optional<Address> find_hidden_upstream(const TimedRequests& timed,
                                            std::span<const Departure> departures) {
  const auto count = timed.requests.size();
  if (count < timed_request_count / 2) return Address();
  PeerCounts before;
  PeerCounts during;
  PeerCounts after;
  bool has_answered_alone = false;
  for (const auto& [sent, ended, is_cut_short] : timed.requests) {
    count_peers(before, departures, sent - reaction_time, sent);
    has_answered_alone |= !count_peers(during, departures, sent, ended) && !is_cut_short;
    count_peers(after, departures, sent, sent + reaction_time);
  }
  if (!has_answered_alone && !timed.is_silent) {
    if (during.empty()) return Address();
    return std::ranges::max_element(during, {}, &PeerCounts::value_type::second)->first;
  }
  // It may also send without waiting for a reply. A stream that has nothing to do with the requests
  // passes this test by chance at most once in 3,000 runs.
  for (const auto& [peer, times] : after) {
    if (times * 8 >= before[peer] * 8 + count * 5) return peer;
  }
  return std::nullopt;
}

}  // namespace canary
