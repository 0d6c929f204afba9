#pragma once

#include <optional>
#include <string>
#include <vector>

#include "correlator/verdict/verdict.hpp"

namespace canary {

struct Alert {
  std::string key;  // of two alerts with one key, only the first is sent
  std::string type;
  std::string summary;
};

// What is known of a run, which may still be open.
struct RunNews {
  Plan plan;
  std::optional<Report> report;
  std::vector<Hit> hits;
  std::vector<Hit> late_hits;
  std::string first_verdict;  // empty while it has none
  bool first_had_leak = false;
};

// All that the run calls for by now. Pure.
std::vector<Alert> alerts_for(const RunNews& news);

}  // namespace canary
