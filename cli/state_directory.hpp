#pragma once

#include <filesystem>

#include "common/base/environment.hpp"

namespace canary {

inline std::filesystem::path user_state_directory() {
  if (const auto state = environment_variable("XDG_STATE_HOME"))
    return std::filesystem::path(*state) / "canary";
  return std::filesystem::absolute(environment_variable("HOME").value_or(".")) /
         ".local/state/canary";
}

}  // namespace canary
