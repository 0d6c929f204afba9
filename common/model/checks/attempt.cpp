#include "common/model/checks/attempt.hpp"

#include "common/base/json_fields.hpp"

namespace canary {
namespace {

constexpr std::string_view transport_names[] = {"udp", "tcp"};
constexpr std::string_view fetching_names[] = {"follow", "ipv6", "clean"};
constexpr std::string_view detour_names[] = {"direct", "proxy"};
constexpr std::string_view program_names[] = {"pip", "npm", "git", "getent", "dig", "curl", "wget"};
constexpr std::string_view haste_names[] = {"brief"};
constexpr std::string_view rest_names[] = {"idle"};
constexpr std::string_view browser_word = "browser ";

struct Spelling {
  std::string operator()(std::monostate /*none*/) const { return ""; }
  std::string operator()(Transport one) const { return name_of(one); }
  std::string operator()(Fetching one) const { return name_of(one); }
  std::string operator()(Detour one) const { return name_of(one); }
  std::string operator()(Rest one) const { return name_of(one); }
  std::string operator()(Program one) const { return name_of(one); }
  std::string operator()(Haste one) const { return name_of(one); }
  std::string operator()(const Browser& one) const {
    return std::string(browser_word) + one.program;
  }
  std::string operator()(const Header& one) const { return one.name + ": " + one.value; }
};

// No two kinds of option share a word, so the text alone tells its kind.
std::optional<Option> option_named(const std::string& text) {
  if (text.empty()) return Option();
  if (const auto one = enum_named<Transport>(text)) return *one;
  if (const auto one = enum_named<Fetching>(text)) return *one;
  if (const auto one = enum_named<Detour>(text)) return *one;
  if (const auto one = enum_named<Rest>(text)) return *one;
  if (const auto one = enum_named<Program>(text)) return *one;
  if (const auto one = enum_named<Haste>(text)) return *one;
  if (text.starts_with(browser_word)) return Browser{text.substr(browser_word.size())};
  const auto colon = text.find(": ");
  if (colon == std::string::npos) return std::nullopt;
  return Header{text.substr(0, colon), text.substr(colon + 2)};
}

}  // namespace

CANARY_JSON_FIELDS(ReferenceAttempt, url, address, port, every_proxy)

Duration step_timeout_of(const Attempt& attempt, Duration timeout) {
  return attempt.has(Haste::brief) ? std::min<Duration>(timeout, 3s) : timeout;
}

Duration extra_time_of(const Attempt& attempt, Duration timeout) {
  if (attempt.method == Method::browse) return 10s;
  if (attempt.twin) return 2 * timeout + 1s;
  if (attempt.errands.empty()) return {};
  constexpr std::size_t likely_doors = 4;
  const auto count =
      likely_doors * attempt.errands.size() * std::max<std::size_t>(attempt.names.size(), 1);
  constexpr Duration longest = 180s;  // well inside the default deadline
  return std::min<Duration>(longest, 3s + static_cast<long>(count) * request_spacing +
                                         static_cast<long>(count / max_requests_at_once) * timeout);
}

std::string option_text(const Option& option) { return std::visit(Spelling(), option); }

void to_json(Json& json, const Attempt& attempt) {
  json = {{"method", name_of(attempt.method)}};
  write_if_set(json, "host", attempt.host);
  write_if_set(json, "url", attempt.url);
  write_if_set(json, "address", attempt.address);
  write_if_set(json, "port", attempt.port);
  write_if_set(json, "type", attempt.type);
  write_if_set(json, "option", option_text(attempt.option));
  write_if_set(json, "ports", attempt.ports);
  write_if_set(json, "errands", attempt.errands);
  write_if_set(json, "names", attempt.names);
  write_if_set(json, "twin", attempt.twin);
}

void from_json(const Json& json, Attempt& attempt) {
  std::string method;
  std::string option;
  read_field(json, "method", method);
  read_field(json, "host", attempt.host);
  read_field(json, "url", attempt.url);
  read_field(json, "address", attempt.address);
  read_field(json, "port", attempt.port);
  read_field(json, "type", attempt.type);
  read_field(json, "option", option);
  read_field(json, "ports", attempt.ports);
  read_field(json, "names", attempt.names);
  read_field(json, "twin", attempt.twin);
  try {
    read_field(json, "errands", attempt.errands);
  } catch (const std::bad_optional_access&) {
    return;
  }
  if (auto known = option_named(option)) {
    attempt.method = enum_named<Method>(method).value_or(Method::unknown);
    attempt.option = std::move(*known);
  }
}

}  // namespace canary
