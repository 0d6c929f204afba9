#pragma once

#include <string_view>

namespace canary {

// A file of cli/templates/. Throws if there is none of that name.
std::string_view template_named(std::string_view name);

}  // namespace canary
