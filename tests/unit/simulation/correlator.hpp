#pragma once

#include <algorithm>
#include <deque>
#include <map>

#include "common/evidence/token.hpp"
#include "common/model/explain/reasons.hpp"
#include "common/model/verdict/rules.hpp"
#include "common/model/watch/watch_summary.hpp"
#include "correlator/coverage/assessment.hpp"
#include "correlator/store/clock_step_detector.hpp"

// A correlator with its database in memory, for the simulation. For one thread.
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
  std::int64_t epoch = 0;
  Duration lead{};
  std::deque<WaitingRound> rounds;  // with `summary`, if the run is a watch
  WatchSummary summary;

  std::int64_t issue_barrier(Time now) {
    return barrier = std::max(barrier + 1, to_micros(now + lead));
  }

  // As the SQL function of this name does.
  void note_clock_step(Time present, Duration step, std::int64_t known_epoch) {
    const auto move = [&](Time& past) { past = std::min(past + step, present); };
    barrier = epoch =
        std::max({barrier, known_epoch, to_micros(present - step + lead)}) + 60'000'000;
    lead = from_micros(epoch) - present;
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
      if (window->barrier != 0) window->barrier = epoch;
      gap.from = std::min(present, window->interval.to);
    }
    gaps.push_back(gap);
  }
};

// The real stream tracker and clock step detector, with memory in place of PostgreSQL. A payload is
// a token and then a number.
class Correlator {
 public:
  explicit Correlator(const Time& truth) : truth_(truth) {}

  // As a transaction begins.
  Time now() {
    const auto boot = truth_.time_since_epoch();
    ClockReading reading{truth_ + clock_error, tables.epoch, boot, boot};
    if (detector_.accepts(reading)) return reading.time;
    if (!detector_.has_begun() && tables.window && tables.window->barrier == 0)
      tables.window->interval.to += ClockStepDetector::unseen_step;
    const auto latest = tables.controls.empty() ? Time() : tables.controls.rbegin()->second;
    if (const auto step = detector_.step_to_note(reading, latest))
      tables.note_clock_step(reading.time, *step, detector_.epoch());
    reading.epoch = tables.epoch;
    detector_.adopt(reading);
    return reading.time;
  }

  void restart() { detector_ = {}; }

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
    StreamTracker tracker(node, streams, last_heard, time, tables.epoch);
    const auto shipment = decode_shipment(bytes).value();
    for (const auto& arrival : tracker.apply(shipment)) {
      ++tables.stored[std::stoul(std::string(arrival.record.raw.substr(token_length)))];
    }
    streams = tracker.streams();
    for (auto gap : tracker.new_gaps()) {
      if (tables.window) gap.to = std::max(gap.to, tables.window->interval.from);
      tables.gaps.push_back(gap);
    }
    return encode_reply({time, tables.barrier});
  }

  CoverageFacts facts() {
    CoverageFacts facts{.now = now(), .gaps = tables.gaps};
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
  ClockStepDetector detector_;
};

}  // namespace canary::simulation
