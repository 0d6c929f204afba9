#pragma once

#include <string_view>

// The files of cli/templates/, which the build embeds in the program. Safe on any thread.
namespace canary {

// Throws if there is none of that name.
std::string_view template_named(std::string_view name);

}  // namespace canary
