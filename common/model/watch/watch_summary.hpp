#pragma once

#include "common/model/verdict/verdict.hpp"

namespace canary {

// Its times, like a tally's, are since the watch opened. A step of the clock leaves those alone.
struct Round {
  std::uint32_t number = 0;
  Duration began{};  // its names were given out
  Duration lag{};    // the probe had begun on it this much later
  Report report;
  bool outlived_watch = false;  // its end was not waited for
};

// All that is kept of a watch's rounds. It does not grow with their number.
struct WatchSummary {
  std::uint32_t counted = 0;
  std::uint32_t not_counted = 0;
  Duration from{};                           // later than zero if a lock came first
  Duration last{};                           // when the latest round that counts began
  std::string cause;                         // why the first round since then does not count
  std::vector<Pause> pauses;                 // as in WatchResult, with the opening for the epoch
  Report report;                             // of each check, the result that says the most
  std::map<std::string, int> weights;        // how much that is
  std::vector<Gap> gaps;                     // those that name a check which no round has covered
  Vantage vantage = Vantage::launcher;       // the worst of any round that counts
  std::optional<Duration> launcher_outside;  // the latest round whose launcher's controls arrived
};

// Rounds are added in their order. `plan` is the round's, and `hits` are those of the whole watch.
void add_round(WatchSummary& tally, const Plan& plan, const Round& round,
               const std::vector<Hit>& hits, const Coverage& coverage);

// Whether a round's result has failed the watch, or a leak whose waiver has ended by now.
bool has_failed(const WatchSummary& tally, const Plan& watch, const std::vector<Hit>& hits, Time now);

struct WatchEnd {
  Time opened_at;
  Duration after{};
  Ending ending = Ending::launcher_lost;
  std::vector<Gap> unshipped;  // of nodes that have not caught up, whose journals may hold a leak
};

// These two let `decide` judge a watch as it judges any run. `claims` are the results that ended
// it.
Coverage coverage_of(const WatchSummary& tally, const Plan& watch, const WatchEnd& end);
Report report_of(const WatchSummary& tally, const Plan& watch, const Report& claims,
                 const std::vector<Hit>& hits);

// Those of the results that fail a run or leave it unresolved by themselves, whatever the listener
// has seen.
Report claims_among(const Report& report, const Plan& plan);

void to_json(Json&, const WatchSummary&);
void from_json(const Json&, WatchSummary&);

}  // namespace canary
