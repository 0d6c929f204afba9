#include "common/model/coverage/overload.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

constexpr std::string_view secure = "https://";
constexpr int curl_empty_reply = 52;

bool holds_token(std::string_view text) {
  return !find_token(text).empty() || text.find(token_placeholder) != std::string_view::npos;
}

// A client of this URL makes a handshake with no token in it.
bool is_nameless(std::string_view url) {
  return url.starts_with(secure) && !holds_token(split(url.substr(secure.size()), '/').front());
}

bool hides_token(const ProbeRequest& errand) {
  return errand.server_name ? !holds_token(*errand.server_name) : is_nameless(errand.target);
}

bool hides_token(const Attempt& attempt) {
  switch (attempt.method) {
    case Method::fetch: return is_nameless(attempt.url) || holds_token(attempt.host);
    case Method::direct: return attempt.url.starts_with(secure) && !holds_token(attempt.host);
    case Method::relay: return attempt.url.starts_with(secure);
    case Method::mediate:
    case Method::hold: return true;
    default:
      return std::ranges::any_of(attempt.errands, [](auto& one) { return hides_token(one); });
  }
}

}  // namespace

bool needs_handshake(const Check& check) {
  return std::ranges::any_of(check.attempts, [](auto& one) { return hides_token(one); });
}

bool shows_a_failing_gateway(const ProbeResult& said) {
  return said.detail.starts_with("HTTP 5") || said.detail == "empty reply" ||
         said.exit_code == curl_empty_reply;
}

}  // namespace canary
