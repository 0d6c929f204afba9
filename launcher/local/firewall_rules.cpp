#include "launcher/local/firewall_rules.hpp"

#include <fcntl.h>
#include <sched.h>

#include <filesystem>
#include <future>
#include <set>

#include "common/base/bytes.hpp"
#include "common/base/network_namespace.hpp"
#include "common/base/text.hpp"
#include "launcher/containers/tool.hpp"

namespace canary {
namespace {

// The first and the last of some IPv4 addresses.
using AddressSpan = std::pair<std::uint64_t, std::uint64_t>;

// From 10.0.0.0/8, or 10.0.0.0-10.0.0.9.
std::optional<AddressSpan> span_in(std::string_view word) {
  const auto first = Network::parse(word.substr(0, word.find('-')));
  const auto last = Network::parse(word.substr(word.find('-') + 1));
  if (!first || !last) return std::nullopt;
  const AddressSpan span{to_number(first->at(0).ip_bytes()),
                         to_number(last->at(0).ip_bytes()) + last->size() - 1};
  return span.first < span.second ? std::optional(span) : std::nullopt;
}

}  // namespace

std::string firewall_rules() {
  std::string rules;
  for (const auto& command : {Words{"nft", "list", "ruleset"}, Words{"iptables-save"},
                              Words{"iptables-legacy-save"}, Words{"ipset", "save"},
                              Words{"ip", "rule"}, Words{"ip", "route", "show", "table", "all"}}) {
    if (const Tool tool{command.front()}; tool.is_installed())
      rules += tool.call({command.begin() + 1, command.end()}).output;
  }
  return rules;
}

std::optional<std::string> firewall_rules_in(const Descriptor& network) {
  const auto read = [&] {
    return setns(network.get(), CLONE_NEWNET) == 0 ? std::optional(firewall_rules()) : std::nullopt;
  };
  return std::async(std::launch::async, read).get();
}

Descriptor open_other_network(std::string_view id) {
  const auto own = network_namespace_id();
  const auto name_at = own.find(' ') + 1;
  if (id == own || !id.starts_with(own.substr(0, name_at))) return Descriptor();
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    const auto link = process.path() / "ns/net";
    if (std::error_code ignored; std::filesystem::read_symlink(link, ignored) != id.substr(name_at))
      continue;
    if (Descriptor network(open(link.c_str(), O_RDONLY | O_CLOEXEC)); network) return network;
  }
  return Descriptor();
}

bool singles_out(std::string_view rules, const std::string& range) {
  constexpr std::uint64_t largest_small_network = 1U << 24U;
  constexpr std::uint64_t half_of_all = 1U << 31U;
  constexpr std::string_view letters = "0123456789./-";
  const auto listener = to_number(Address::parse_ip(range + ".128").value().ip_bytes());
  std::set<AddressSpan> others;
  bool is_listed = false;
  for (auto at = rules.find_first_of(letters); at != std::string_view::npos;) {
    const auto end = rules.find_first_not_of(letters, at);
    const auto span = span_in(rules.substr(at, end - at));
    at = rules.find_first_of(letters, end);
    if (!span) continue;
    const auto size = span->second - span->first + 1;
    if (listener < span->first || listener > span->second) {
      others.insert(*span);
    } else if (size <= largest_small_network) {
      return true;
    } else {
      is_listed |= size <= half_of_all;
    }
  }
  std::uint64_t covered = 0;
  std::uint64_t next = 0;
  for (const auto& [first, last] : others) {
    if (last >= next) covered += last + 1 - std::max(first, next);
    next = std::max(next, last + 1);
  }
  return !is_listed && covered > half_of_all;
}

}  // namespace canary
