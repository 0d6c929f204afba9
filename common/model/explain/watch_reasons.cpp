#include "common/model/explain/watch_reasons.hpp"

#include <fmt/core.h>

namespace canary {

std::vector<std::string> doubts_about(const WatchResult& watched) {
  std::vector<std::string> doubts;
  if (watched.ended_by == Ending::leak) return doubts;
  if (watched.ended_by == Ending::launcher_lost) {
    doubts.emplace_back(
        "The watch was never ended: its launcher was killed, or lost touch with the server.");
  }
  if (watched.ended_by == Ending::probe_lost) {
    doubts.emplace_back(
        "The probe ended or fell silent before the watch did. A workload can cause that. If the "
        "job was over, end the watch before the sandbox.");
  }
  const auto pause = watched.pauses.empty() ? Pause() : watched.pauses.front();
  const auto cause = pause.cause.empty() ? "" : ": " + pause.cause;
  if (watched.rounds == 0) {
    doubts.push_back("No round counted" + cause + ".");
  } else if (pause.length() > from_seconds(watched.max_pause)) {
    doubts.push_back(
        fmt::format("No round counted for {:.1f} s, from {} to {}, and max_pause is {:g} s{}.",
                    to_seconds(pause.length()), format_time_of_day(pause.from),
                    format_time_of_day(pause.to), watched.max_pause, cause));
  }
  return doubts;
}

std::string summary_of(const WatchResult& watched) {
  return fmt::format("Watched for {:.0f} s from {}, in {} {}, with a longest pause of {:.1f} s",
                     to_seconds(watched.to - watched.from),
                     format_time(watched.from).substr(0, 19) + "Z", watched.rounds,
                     watched.rounds == 1 ? "round that counts" : "rounds that count",
                     to_seconds(watched.longest_pause()));
}

}  // namespace canary
