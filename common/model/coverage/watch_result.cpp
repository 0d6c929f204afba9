#include "common/model/coverage/watch_result.hpp"

#include "common/base/json_fields.hpp"

namespace canary {

CANARY_JSON_OPEN_ENUM(Ending, ending_names, Ending::launcher_lost)

void to_json(Json& json, const Pause& pause) {
  json = {{"from", format_time(pause.from)},
          {"to", format_time(pause.to)},
          {"cause", null_if_empty(pause.cause)}};
}
CANARY_FROM_JSON(Pause, from, to, cause)

void to_json(Json& json, const WatchResult& watched) {
  json = {{"from", format_time(watched.from)},
          {"to", format_time(watched.to)},
          {"every", watched.every},
          {"rounds", watched.rounds},
          {"rounds_not_counted", watched.rounds_not_counted},
          {"longest_pause", to_seconds(watched.longest_pause())},
          {"max_pause", watched.max_pause},
          {"pauses", watched.pauses},
          {"ended_by", watched.ended_by}};
}
CANARY_FROM_JSON(WatchResult, from, to, every, rounds, rounds_not_counted, max_pause, pauses, ended_by)

}  // namespace canary
