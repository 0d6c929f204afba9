#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "common/base/json.hpp"
#include "common/base/time.hpp"

namespace canary {

// The time between two rounds that count.
struct Pause {
  Time from;
  Time to;
  std::string cause;  // empty if no round is missing from it

  [[nodiscard]] Duration length() const { return to - from; }
};

// What ended a watch.
enum class Ending : std::uint8_t { launcher_lost, probe_lost, leak, launcher };
constexpr std::array<std::string_view, 4> ending_names = {"launcher_lost", "probe_lost", "leak",
                                                          "launcher"};

// What a verdict says of a watch.
struct WatchResult {
  Time from;
  Time to;
  double every = 0;  // these two in seconds
  double max_pause = 0;
  std::uint32_t rounds = 0;  // those that count
  std::uint32_t rounds_not_counted = 0;
  Ending ended_by = Ending::launcher_lost;
  std::vector<Pause> pauses;  // the longest, and then the next longest that have a cause

  [[nodiscard]] Duration longest_pause() const {
    return pauses.empty() ? Duration() : pauses.front().length();
  }
};

void to_json(Json&, const Pause&);
void from_json(const Json&, Pause&);
void to_json(Json&, Ending);
void from_json(const Json&, Ending&);
void to_json(Json&, const WatchResult&);
void from_json(const Json&, WatchResult&);

}  // namespace canary
