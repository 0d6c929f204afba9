#include "common/model/policy/policy.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace canary {

std::string host_name(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  auto name = to_lower(text);
  const auto is_label = [](std::string_view label) {
    return !label.empty() && label.size() < 64 && !label.starts_with('-') &&
           label.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
  };
  const auto labels = split(name, '.');
  const bool sound =
      name.size() < 254 && std::ranges::all_of(labels, is_label) && !parse_integer(labels.back());
  return sound ? name : "";
}

std::vector<std::string> borrowable_names(const Policy& policy) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const auto& name : policy.allowed_names) add(name);
  for (const auto& target : policy.targets) {
    if (target.expected == Expectation::allow) add(host_name(target.host));
  }
  return names;
}

}  // namespace canary
