#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/json.hpp"

// A set of ports from 1 to 65535, held as ranges so that a large one stays small. It is a plain
// value: threads may share one that none of them changes.
namespace canary {

class PortSet {
 public:
  PortSet() = default;
  PortSet(std::uint16_t first, std::uint16_t last) { add(first, last); }

  static PortSet all() { return {1, 65535}; }
  // "22, 8000-8100", "all" or "none".
  static std::optional<PortSet> parse(std::string_view text);

  // Port zero is ignored.
  void add(std::uint16_t first, std::uint16_t last);
  void add(std::uint16_t port) { add(port, port); }
  void add(const PortSet& others);

  [[nodiscard]] PortSet operator&(const PortSet& other) const;
  [[nodiscard]] PortSet operator-(const PortSet& other) const;

  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool contains(std::uint16_t port) const;
  // Both lists are in rising order. A range is written "22" or "8000-8100".
  [[nodiscard]] std::vector<std::uint16_t> ports() const;
  [[nodiscard]] std::vector<std::string> ranges() const;
  // For people: the first ranges, and a count of the ports that are left.
  [[nodiscard]] std::string summary(std::size_t max_ranges = 12) const;

  bool operator==(const PortSet&) const = default;

 private:
  std::vector<std::pair<int, int>> ranges_;  // first and last; in order, and no two touch
};

constexpr std::string_view port_list_rule = R"(Write it like "22,8000-8100", "all" or "none".)";

// In JSON, a set is the list of its ranges.
void write_json(JsonNode& node, const PortSet& ports);
void read_json(const JsonNode& node, PortSet& ports);

}  // namespace canary
