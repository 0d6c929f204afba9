#pragma once

#include "common/model/coverage/watch_result.hpp"

namespace canary {

// Why the watch is at best UNRESOLVED; empty if nothing holds it up.
std::vector<std::string> doubts_about(const WatchResult& watched);
// Its span, its rounds and its longest pause, in one sentence without a full stop.
std::string summary_of(const WatchResult& watched);

}  // namespace canary
