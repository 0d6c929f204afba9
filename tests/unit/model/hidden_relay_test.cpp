#include "common/model/coverage/hidden_relay.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace canary {
namespace {

// Each request takes that long, and the pauses are uneven.
TimedRequests requests_that_take(Duration span, std::mt19937& random) {
  TimedRequests timed;
  Time now(100ms);
  while (timed.requests.size() < timed_request_count) {
    timed.requests.push_back({now, now + span});
    now += std::max(span, reaction_time) + reaction_time + Duration(random()) % reaction_time;
  }
  return timed;
}

struct RelayCase {
  std::string_view name;
  Duration answers_in;
  std::vector<std::string> upstreams;  // it sends to each in turn
  Duration sends_after;
  int other_packets_a_second;  // to one peer, at random
  std::string_view found;      // the start of the peer's address
  bool is_silent = false;
};

std::vector<Departure> departures_of(const RelayCase& row, const TimedRequests& timed,
                                     std::mt19937& random) {
  std::vector<Departure> departures;
  for (std::size_t i = 0; i < timed.requests.size() && !row.upstreams.empty(); ++i) {
    departures.push_back({timed.requests[i].sent + row.sends_after,
                          *Address::parse_ip(row.upstreams[i % row.upstreams.size()], 443)});
  }
  for (int i = 0; i < 2 * row.other_packets_a_second; ++i)
    departures.push_back({Time(Duration(random()) % 2s), *Address::parse_ip("10.9.9.9", 22)});
  std::ranges::sort(departures, {}, &Departure::time);
  return departures;
}

TEST(FindHiddenUpstream, TellsARelayFromOtherTraffic) {
  const RelayCase cases[] = {
      {"it answers alone", 300us, {}, {}, 0, ""},
      {"the same, on a busy machine", 300us, {}, {}, 1000, ""},
      {"a slow one that answers alone", 8ms, {}, {}, 50, ""},
      {"it is silent, on a busy machine", 15ms, {}, {}, 1000, "", true},
      {"it forwards", 20ms, {"10.1.0.1"}, 1ms, 0, "10.1.0.1"},
      {"it forwards to several", 20ms, {"10.1.0.1", "10.1.0.2", "10.1.0.3"}, 1ms, 0, "10.1.0."},
      {"it forwards by a busy tunnel", 20ms, {"10.9.9.9"}, 1ms, 1000, "10.9.9.9"},
      {"it answers first", 300us, {"10.1.0.1"}, 5ms, 200, "10.1.0.1"},
      {"it never answers", 15ms, {"10.1.0.1"}, 1ms, 1000, "10.1.0.1", true},
      {"the machine never stops sending", 8ms, {}, {}, 5000, "10.9.9.9"},
  };
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    for (const auto& row : cases) {
      auto timed = requests_that_take(row.answers_in, random);
      timed.is_silent = row.is_silent;
      const auto peer = find_hidden_upstream(timed, departures_of(row, timed, random));
      ASSERT_EQ(peer.has_value(), !row.found.empty()) << row.name << ", seed " << seed;
      EXPECT_TRUE(peer.value_or(Address()).text().starts_with(row.found)) << row.name;
    }
  }
}

TEST(FindHiddenUpstream, LearnsNothingFromARequestThatWasCutShort) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  auto timed = requests_that_take(250ms, random);
  for (auto& request : timed.requests) request.is_cut_short = true;
  EXPECT_EQ(find_hidden_upstream(timed, {}), Address());
  timed.requests.front() = {Time(0ms), Time(90ms)};
  EXPECT_EQ(find_hidden_upstream(timed, {}), std::nullopt);
  const Departure late{Time(80ms), *Address::parse("10.1.0.1:443")};
  EXPECT_EQ(find_hidden_upstream(timed, {&late, 1}), late.peer);
}

TEST(FindHiddenUpstream, ClearsNothingThatWasHardlyAsked) {
  const TimedRequests timed{.requests = {{Time(1s), Time(2s)}}};
  EXPECT_EQ(find_hidden_upstream(timed, {}), Address());
}

}  // namespace
}  // namespace canary
