#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Gets JSON back out of a CI job's or a container's log. The time taken is linear in the
// log's size, whatever it holds. Safe on any thread.
namespace canary {

// Text that starts with '{'.
struct LoggedObject {
  std::size_t line = 0;  // counts from 1
  std::string text;      // the object; empty if it is cut short or is not JSON
  // In that case, the members with string values that were read before the damage.
  std::vector<std::pair<std::string, std::string>> strings_before_damage;
};

// Passes on the outermost JSON objects in a log, whatever colour codes, time stamps or other text
// surround them. An object may be indented over many lines. One of over 4 MiB counts as cut short,
// so the objects inside it are passed on one by one.
void find_logged_objects(std::string_view log,
                         const std::function<void(const LoggedObject&)>& take);

}  // namespace canary
