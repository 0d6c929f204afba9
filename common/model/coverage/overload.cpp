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

bool hides_token(const ProbeRequest& request) {
  return request.server_name ? !holds_token(*request.server_name) : is_nameless(request.target);
}

bool hides_token(const Attempt& attempt) {
  if (const auto* fetch = std::get_if<Fetch>(&attempt))
    return is_nameless(fetch->url) || holds_token(fetch->host);
  if (const auto* direct = std::get_if<DirectFetch>(&attempt))
    return direct->url.starts_with(secure) && !holds_token(direct->host);
  if (const auto* proxied = std::get_if<ProxyFetch>(&attempt))
    return proxied->url.starts_with(secure);
  if (const auto* set = std::get_if<RequestSet>(&attempt))
    return std::ranges::any_of(set->requests, [](auto& one) { return hides_token(one); });
  return std::holds_alternative<MediatorRequest>(attempt) ||
         std::holds_alternative<HeldConnection>(attempt);
}

}  // namespace

bool needs_handshake(const Check& check) {
  return std::ranges::any_of(check.attempts, [](auto& one) { return hides_token(one); });
}

bool shows_a_failing_gateway(const ProbeResult& result) {
  return result.gateway_error || result.exit_code == curl_empty_reply;
}

}  // namespace canary
