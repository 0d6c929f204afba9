#pragma once

#include <algorithm>
#include <deque>
#include <map>

#include "common/evidence/token.hpp"
#include "common/model/verdict/rules.hpp"
#include "common/model/watch/watch_summary.hpp"
#include "correlator/coverage/assessment.hpp"
#include "correlator/store/clock_watch.hpp"

namespace canary::simulation {

struct WaitingRound : Round {
  std::int64_t barrier = 0;
  Duration barrier_after{};
};

// What PostgreSQL would hold, for one run. Its times are those of its own clock.
struct Tables {
  std::map<std::string, std::vector<Stream>> streams;
  std::vector<Gap> gaps;
  std::map<std::size_t, int> stored;     // how often, by a payload's number
  std::map<std::size_t, Time> controls;  // when each was sent, likewise
  std::optional<Window> window;          // with no barrier until it has ended
  std::int64_t barrier = 0;
  std::int64_t era = 0;
  Duration lead{};
  std::deque<WaitingRound> rounds;  // these two if the run is a watch
  WatchSummary tally;

  std::int64_t issue_barrier(Time now) {
    return barrier = std::max(barrier + 1, to_micros(now + lead));
  }

  // As the SQL function of this name does.
  void note_clock_step(Time present, Duration step, std::int64_t known_era) {
    const auto move = [&](Time& past) { past = std::min(past + step, present); };
    barrier = era = std::max({barrier, known_era, to_micros(present - step + lead)}) + 60'000'000;
    lead = from_micros(era) - present;
    for (auto& [number, sent] : controls) move(sent);
    for (auto& gap : gaps) move(gap.from), move(gap.to);
    Gap gap{Gap::Kind::loss, "", present, present, "stepped"};
    for (auto& [node, own] : streams) {
      for (auto& stream : own) {
        move(stream.up_from), move(stream.heard_at), move(stream.arrival_floor);
        gap.endpoints.insert(gap.endpoints.end(), stream.endpoints.begin(), stream.endpoints.end());
      }
    }
    if (window) {
      move(window->interval.from);
      window->interval.to += step;
      if (window->barrier != 0) window->barrier = era;
      gap.from = std::min(present, window->interval.to);
    }
    gaps.push_back(gap);
  }
};

// The real ledger and clock watch, with memory in place of PostgreSQL. A payload is a token and
// then a number.
class Correlator {
 public:
  explicit Correlator(const Time& truth) : truth_(truth) {}

  // As a transaction begins.
  Time now() {
    const auto boot = truth_.time_since_epoch();
    ClockReading reading{truth_ + clock_error, tables.era, boot, boot};
    if (watch_.accepts(reading)) return reading.time;
    if (!watch_.has_begun() && tables.window && tables.window->barrier == 0)
      tables.window->interval.to += ClockWatch::unseen_step;
    const auto latest = tables.controls.empty() ? Time() : tables.controls.rbegin()->second;
    if (const auto step = watch_.step_to_note(reading, latest))
      tables.note_clock_step(reading.time, *step, watch_.era());
    reading.era = tables.era;
    watch_.adopt(reading);
    return reading.time;
  }

  void restart() { watch_ = {}; }

  void open_run(Duration length) {
    const auto opened = now();
    tables.window = Window{{opened, opened + length}};
  }

  void end_window() {
    const auto time = now();
    auto& window = tables.window;
    if (!window || window->barrier != 0 || window->interval.to > time) return;
    window->barrier = tables.issue_barrier(time);
  }

  std::string receive(const std::string& node, const std::string& bytes) {
    if (away) throw std::runtime_error("the database is away");
    const auto time = now();
    auto& streams = tables.streams[node];
    Time last_heard{};
    for (const auto& stream : streams) last_heard = std::max(last_heard, stream.heard_at);
    Ledger ledger(node, streams, last_heard, time, tables.era);
    const auto shipment = decode_shipment(bytes).value();
    for (const auto& arrival : ledger.enter(shipment)) {
      ++tables.stored[std::stoul(std::string(arrival.record.raw.substr(token_length)))];
    }
    streams = ledger.streams();
    for (auto gap : ledger.new_gaps()) {
      if (tables.window) gap.to = std::max(gap.to, tables.window->interval.from);
      tables.gaps.push_back(gap);
    }
    return encode_reply({time, tables.barrier});
  }

  Facts facts() {
    Facts facts{.now = now(), .gaps = tables.gaps};
    for (const auto& [node, streams] : tables.streams) {
      facts.streams.insert(facts.streams.end(), streams.begin(), streams.end());
    }
    return facts;
  }

  Tables tables;
  Duration clock_error{};
  bool away = false;

 private:
  const Time& truth_;
  ClockWatch watch_;
};

}  // namespace canary::simulation
