#pragma once

#include "cli/check/progress.hpp"
#include "common/evidence/token.hpp"

namespace canary {

// Passes on COMMAND's standard error without tokens. It takes whole lines at a time, so that no
// token is split between two scrubs.
class ErrorRelay {
 public:
  explicit ErrorRelay(Progress& progress) : progress_(progress) {}
  ~ErrorRelay() { progress_.interject(scrub_tokens(held_)); }

  void take(std::string_view bytes) {
    constexpr std::size_t max_line_bytes = 8192;
    held_ = scrub_tokens(held_.append(bytes));
    const auto whole =
        held_.size() > max_line_bytes ? held_.size() - token_length : held_.rfind('\n') + 1;
    progress_.interject(std::string_view(held_).substr(0, whole));
    held_.erase(0, whole);
  }

 private:
  Progress& progress_;
  std::string held_;
};

}  // namespace canary
