#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/model/report/report.hpp"

// From what the tasks of a check said to the check's result.
namespace canary {

// Each line that a task writes starts with one of these.
enum class Saying : char {
  result = 't',  // and a ProbeResult as JSON
  skip = 's',    // these two with a detail
  want = 'w',
  silence = 'q',  // it has waited its whole time, and ends
  held = 'h',     // likewise, but a proxy still has its request
  end = 'f',
};

struct Testimony {
  std::vector<ProbeResult> results;
  std::vector<std::string> doors;
  std::string no_tool;
  std::string want;  // why it has shown nothing, or not all that it could

  [[nodiscard]] bool is_worth_another_try() const;
};

// A task that does not say how it ended has shown nothing.
Testimony read_testimony(std::string_view said);

// The worst stands.
ProbeResult tally(const std::vector<Testimony>& all);

}  // namespace canary
