#pragma once

#include <string>

#include "cli/arguments.hpp"
#include "cli/check/progress.hpp"

namespace canary {

struct Probing {
  std::string report;
  std::string ending;  // how COMMAND ended, for a message
};

// Runs COMMAND with the probe of that plan. COMMAND's standard error is passed on without tokens.
Probing run_probe(const Arguments& arguments, const Json& plan_json, Progress& progress);

}  // namespace canary
