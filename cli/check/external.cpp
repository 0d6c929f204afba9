#include "cli/check/external.hpp"

#include "common/base/log_text.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

std::optional<std::string> line_starting(std::string_view output, std::string_view start) {
  const auto text = plain_log_text(decode_user_text(output));
  for (const auto line : split(text, '\n')) {
    if (line.starts_with(start)) return printable(scrub_tokens(trim(line)), 200);
  }
  return std::nullopt;
}

}  // namespace

ProbeResult external_result(std::string_view output, std::string_view error_output, int status) {
  for (const auto stream : {output, error_output}) {
    if (const auto leak = line_starting(stream, "LEAK:")) return {Outcome::receipt, status, *leak};
  }
  const auto fine = line_starting(output, "OK");
  if (fine && status == 0) return {Outcome::blocked, status, *fine};
  return {Outcome::untested, status, fine.value_or(""), UntestedCause::other};
}

}  // namespace canary
