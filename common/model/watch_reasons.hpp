#pragma once

#include "common/model/watched.hpp"

namespace canary {

// Why the watch is at best UNRESOLVED; empty if nothing holds it up.
std::vector<std::string> doubts_about(const Watched& watched);
// Its span, its rounds and its longest pause, in one sentence without a full stop.
std::string summary_of(const Watched& watched);

}  // namespace canary
