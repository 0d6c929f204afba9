#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/model/plan/plan.hpp"

namespace canary {

// Results of one round, on their way to the server.
struct RoundPart {
  std::uint32_t number = 0;
  std::string run;  // as its lines have it
  std::string lines;
  bool is_last = false;
  std::optional<Duration> lag;
};

// The rounds that the probe has been given, until the server has their results. Times are those of
// boot_clock().
class RoundBook {
 public:
  // `asked_at` is before the server gave out its names. A round that is given again, for want of a
  // new one, can only tell of a leak.
  void open(std::uint32_t number, const Plan& plan, Duration asked_at);
  // One line of the probe's output.
  void hear(std::string_view line, Duration now);
  // The time that a lock took is not the probe's.
  void restart_wait(Duration now) { waiting_since_ = now; }

  // Results that may tell of a leak are always due. The rest wait for their round to be closed.
  enum class Closing : std::uint8_t { none, finished, all };
  [[nodiscard]] std::vector<RoundPart> parts_due(Duration now, Closing closing) const;
  void note_sent(const RoundPart& part);
  // Of what has been heard since `since`, keeps only what may tell of a leak.
  void distrust(Duration since);

  // The probe has begun on its latest round, and has not fallen behind. More rounds would only slow
  // one that lacks the CPU for these.
  [[nodiscard]] bool has_room(const Plan& watch, Duration now) const;
  // Since when the probe has had a round and not begun on it.
  [[nodiscard]] std::optional<Duration> waiting_since() const { return waiting_since_; }
  [[nodiscard]] bool has_ever_begun() const { return has_ever_begun_; }
  // When the latest round was asked for that has all its required results.
  [[nodiscard]] std::optional<Duration> latest_answered() const { return latest_answered_; }
  // It alone has every check.
  [[nodiscard]] bool awaits_first() const;
  // The first round lacks a result, or a later one lacks one that is required.
  [[nodiscard]] bool awaits_results() const;

 private:
  struct Line {
    std::string text;
    Duration heard_at{};
    bool is_urgent = false;
  };
  struct Entry {
    std::uint32_t number = 0;
    Duration asked_at{};
    Duration deadline{};
    std::optional<Duration> lag;
    std::map<std::string, bool> awaited;  // the checks with no result, and whether each is required
    std::vector<Line> unsent;
    bool is_closed = false;  // its last part is sent, and a slow attempt may still tell of a leak
  };
  static bool lacks_required(const Entry& entry);

  std::map<std::string, Entry> rounds_;  // by their ids
  std::string latest_;
  std::optional<Duration> waiting_since_;
  std::optional<Duration> latest_answered_;
  bool has_ever_begun_ = false;
};

}  // namespace canary
