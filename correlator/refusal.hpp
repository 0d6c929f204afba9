#pragma once

#include <stdexcept>
#include <string>

namespace canary {

// Ends an API call, and rolls back its transaction. The message names the cause and the remedy.
struct Refusal : std::runtime_error {
  Refusal(int http_status, const std::string& message)
      : std::runtime_error(message), status(http_status) {}
  int status;
};

}  // namespace canary
