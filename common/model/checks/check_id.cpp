#include <algorithm>

#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"

namespace canary {
namespace {

constexpr std::string_view v6_ending = "-v6";
constexpr CheckKind no_kind;

// Takes "-NUMBER" off the end of `id`, if it has one.
std::optional<long long> take_number(std::string_view& id) {
  const auto dash = id.rfind('-');
  const auto number = dash == std::string::npos ? std::nullopt : parse_integer(id.substr(dash + 1));
  if (number) id = id.substr(0, dash);
  return number;
}

}  // namespace

std::string CheckName::id(std::span<const std::string> taken) const {
  std::string text(kind->id);
  if (port != 0) text += "-" + std::to_string(port);
  if (position > 1) text += "-" + std::to_string(position);
  if (ipv6) text += v6_ending;
  return std::ranges::count(taken, text) > 0 ? "_" + text : text;
}

CheckName identify(std::string_view id, Expectation target, Path path) {
  if (path == Path::mediator) return {&mediator_kind};
  if (target != Expectation::none || path != Path::none) return {&no_kind};
  if (id == own_script.id) return {&own_script};

  CheckName name{.ipv6 = id.ends_with(v6_ending)};
  if (name.ipv6) id.remove_suffix(v6_ending.size());
  if (id.starts_with('_')) id.remove_prefix(1);
  if (id == held_connection.id) return {&held_connection};
  const auto last = take_number(id);
  const auto before = take_number(id);
  const auto row = std::ranges::find(catalogue(), id, &CheckKind::id);
  name.kind = row == catalogue().end() ? &no_kind : &*row;
  const bool has_port = name.kind->scope == Scope::each_port;
  if (has_port) name.port = static_cast<std::uint16_t>(before.value_or(last.value_or(0)));
  if (!has_port || before) name.position = static_cast<int>(last.value_or(1));
  return name;
}

BuiltInCheck built_in_check(std::string_view id) {
  const auto& kind = *identify(id).kind;
  if (kind.id.empty()) return BuiltInCheck::none;
  return kind.sweeps ? BuiltInCheck::sweep : BuiltInCheck::other;
}

}  // namespace canary
