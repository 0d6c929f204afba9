#pragma once

#include <string>
#include <string_view>

namespace canary {

// Shell commands that call `eval` with exactly that text, in about two thirds of its bytes. What
// repeats is kept in variables, since a sandbox may have no tool that could unpack anything else.
// Each token stays whole, so that it can be scrubbed from a log.
std::string packed(std::string_view text);

}  // namespace canary
