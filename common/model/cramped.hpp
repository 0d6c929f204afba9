#pragma once

#include <string_view>

namespace canary {

// Starts the detail of a result that is `untested` for want of processes, files, memory or CPU.
constexpr std::string_view cramped_mark = "cramped: ";

}  // namespace canary
