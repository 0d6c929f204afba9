#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/model/verdict/verdict.hpp"

namespace canary {

struct Alert {
  std::string key;  // of two alerts with one key, only the first is sent
  std::string type;
  std::string summary;
  std::map<std::string, PortSet> open_ports;  // by check
};

// What is known of a run, which may still be open.
struct RunNews {
  Plan plan;
  std::optional<Report> report;
  std::vector<Hit> hits;
  std::vector<Hit> late_hits;
  std::optional<Grade> first_verdict;
  bool first_had_leak = false;
};

// A sweep of it has leaked, and more of its ports may be on their way.
bool is_being_swept(const RunNews& news);

// All that the run calls for by now. Pure.
std::vector<Alert> alerts_for(const RunNews& news);

void from_json(const Json&, RunNews&);

}  // namespace canary
