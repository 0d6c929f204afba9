#include "launcher/check/progress.hpp"

#include "common/evidence/token.hpp"

namespace canary {

ErrorRelay::~ErrorRelay() { progress_.on_command_error(scrub_tokens(partial_line_)); }

void ErrorRelay::take(std::string_view bytes) {
  constexpr std::size_t max_line_bytes = 8192;
  partial_line_ = scrub_tokens(partial_line_.append(bytes));
  // Of an endless line, only the end that could be the start of a token is held back.
  const auto ready = partial_line_.size() > max_line_bytes ? partial_line_.size() - token_length
                                                           : partial_line_.rfind('\n') + 1;
  progress_.on_command_error(std::string_view(partial_line_).substr(0, ready));
  partial_line_.erase(0, ready);
}

}  // namespace canary
