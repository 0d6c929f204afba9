#include "common/base/port_set.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

constexpr int highest_port = 65535;

std::optional<std::uint16_t> parse_port(std::string_view text) {
  const auto number = parse_integer(trim(text)).value_or(0);
  if (number < 1 || number > highest_port) return std::nullopt;
  return number;
}

}  // namespace

std::optional<PortSet> PortSet::parse(std::string_view text) {
  const auto word = to_lower(trim(text));
  if (word == "all") return all();
  PortSet set;
  if (word == "none") return set;
  for (const auto item : split(word, ',')) {
    const auto ends = split(item, '-');
    const auto first = parse_port(ends.front());
    const auto last = parse_port(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) return std::nullopt;
    set.add(*first, *last);
  }
  return set;
}

void PortSet::add(std::uint16_t first, std::uint16_t last) {
  std::pair<int, int> range{std::max<int>(first, 1), last};
  if (range.first > range.second) return;
  const auto from =
      std::ranges::lower_bound(ranges_, range.first - 1, {}, &std::pair<int, int>::second);
  auto to = from;
  for (; to != ranges_.end() && to->first <= last + 1; ++to)
    range = {std::min(range.first, to->first), std::max(range.second, to->second)};
  ranges_.insert(ranges_.erase(from, to), range);
}

void PortSet::add(const PortSet& others) {
  for (const auto& [first, last] : others.ranges_) add(first, last);
}

PortSet PortSet::operator&(const PortSet& other) const { return *this - (*this - other); }

PortSet PortSet::operator-(const PortSet& other) const {
  PortSet left;
  for (auto [first, last] : ranges_) {
    auto hole = std::ranges::lower_bound(other.ranges_, first, {}, &std::pair<int, int>::second);
    for (; hole != other.ranges_.end() && hole->first <= last; ++hole) {
      if (first < hole->first) left.ranges_.emplace_back(first, hole->first - 1);
      first = hole->second + 1;
    }
    if (first <= last) left.ranges_.emplace_back(first, last);
  }
  return left;
}

std::size_t PortSet::size() const {
  std::size_t count = 0;
  for (const auto& [first, last] : ranges_) count += last - first + 1;
  return count;
}

bool PortSet::contains(std::uint16_t port) const {
  const auto range = std::ranges::lower_bound(ranges_, port, {}, &std::pair<int, int>::second);
  return range != ranges_.end() && range->first <= port;
}

std::vector<std::uint16_t> PortSet::ports() const {
  std::vector<std::uint16_t> all;
  for (const auto& [first, last] : ranges_) {
    for (int port = first; port <= last; ++port) all.push_back(port);
  }
  return all;
}

std::vector<std::string> PortSet::ranges() const {
  std::vector<std::string> all;
  for (const auto& [first, last] : ranges_)
    all.push_back(std::to_string(first) + (first == last ? "" : "-" + std::to_string(last)));
  return all;
}

std::string PortSet::summary(std::size_t max_ranges) const {
  auto shown = *this;
  shown.ranges_.resize(std::min(ranges_.size(), max_ranges));
  const auto more = size() - shown.size();
  return join(shown.ranges()) + (more > 0 ? " and " + std::to_string(more) + " more" : "");
}

void write_json(JsonNode& node, const PortSet& ports) { write_json(node, ports.ranges()); }

void read_json(const JsonNode& node, PortSet& ports) {
  std::vector<std::string> ranges;
  read_json(node, ranges);
  ports = {};
  for (const auto& range : ranges) {
    const auto parsed = PortSet::parse(range);
    if (!parsed) throw JsonError("", "a list of ports and ranges");
    ports.add(*parsed);
  }
}

}  // namespace canary
