#pragma once

#include <stdexcept>
#include <string>

// The exception that ends an API call with an HTTP status, and rolls back its transaction. Its
// message names the cause and the remedy. Any thread may throw it.
namespace canary {

struct Refusal : std::runtime_error {
  Refusal(int http_status, const std::string& message)
      : std::runtime_error(message), status(http_status) {}
  int status;
};

}  // namespace canary
