#pragma once

#include <cstdlib>
#include <optional>
#include <string>

// Reads environment variables. Safe on any thread, as long as no thread changes the environment.
namespace canary {

// Nothing if it is unset or empty.
inline std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace canary
