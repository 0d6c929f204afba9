#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"

// Tracks the rounds that a watch's probe has been given, until the server has their results. It
// does no I/O, and is passed the time, by boot_clock(). For one thread at a time.
namespace canary {

// Results of one round, on their way to the server.
struct RoundPart {
  std::uint32_t number = 0;
  std::string run;  // the round's id, which its report lines carry
  std::string lines;
  bool is_last = false;
  std::optional<Duration> lag;  // from asking for the round until the probe began it
};

class RoundTracker {
 public:
  // `asked_at` is a time before the server issued the round's tokens. A local round, which the
  // launcher has made by itself, can only report a leak.
  void open(std::uint32_t number, const Plan& plan, Duration asked_at);
  // The server issued this round, and its reply was lost. It is closed with no result, because the
  // server sums up no round while an earlier one is open.
  void skip(std::uint32_t number, const std::string& run);
  // One line of the probe's output. `is_leak` is asked about each result.
  using IsLeak = std::function<bool(const std::string& check, const ProbeResult&)>;
  void take_output(std::string_view line, Duration now, const IsLeak& is_leak = {});
  // Called after a lock, whose running time must not count against the probe.
  void restart_wait(Duration now) { waiting_since_ = now; }

  // Results that may show a leak are always due. The rest wait for their round to be closed.
  enum class Closing : std::uint8_t { none, finished, all };
  [[nodiscard]] std::vector<RoundPart> parts_due(Duration now, Closing closing) const;
  void mark_sent(const RoundPart& part);
  // Whether a result that may show a leak has yet to reach the server.
  [[nodiscard]] bool has_urgent_results() const;
  // Discards the results that arrived at or after `since`, unless they may show a leak.
  void discard_unless_leak(Duration since);

  // Whether the probe has begun its latest round and has not fallen behind. More rounds would only
  // slow down a probe that is short of CPU.
  [[nodiscard]] bool has_room(const Plan& watch, Duration now) const;
  // Since when the probe has had a round that it has not begun.
  [[nodiscard]] std::optional<Duration> waiting_since() const { return waiting_since_; }
  [[nodiscard]] bool has_ever_begun() const { return has_ever_begun_; }
  // The `asked_at` of the latest of the server's rounds that has all its required results.
  [[nodiscard]] std::optional<Duration> latest_answered() const { return latest_answered_; }
  // Whether the first round lacks a result. It is the only round that has every check.
  [[nodiscard]] bool awaits_first() const;
  // Whether the first round lacks a result, or a later one lacks one that is required.
  [[nodiscard]] bool awaits_results() const;

 private:
  struct Line {
    std::string text;
    Duration received_at{};
    bool is_urgent = false;
  };
  struct Entry {
    std::uint32_t number = 0;
    Duration asked_at{};
    Duration deadline{};
    std::optional<Duration> lag;
    std::map<std::string, bool> awaited;  // the checks with no result, and whether each is required
    std::vector<Line> unsent;
    bool is_closed = false;  // its last part was sent, but a slow attempt may still show a leak
  };
  void forget_old_rounds(std::uint32_t number, Duration now);
  bool is_new_local_result(const std::string& check, ProbeResult result);
  static void add_unsent(Entry& entry, Line line);
  static bool lacks_required(const Entry& entry);

  std::map<std::string, Entry> rounds_;  // by their ids
  std::set<std::string> local_results_;  // those that were queued, so that none is queued again
  std::string latest_;
  std::optional<Duration> waiting_since_;
  std::optional<Duration> latest_answered_;
  bool has_ever_begun_ = false;
};

}  // namespace canary
