#pragma once

#include <string>

#include "common/model/verdict/run_state.hpp"

// Renders a run as JUnit XML and as Markdown, for CI systems. All its text is escaped, so nothing
// from the network can become markup. Pure functions, safe on any thread.
namespace canary {

struct CiResult {
  RunState state;
  std::optional<std::string> error;  // why the command failed, whether or not there is a verdict
};

// One case for the verdict and one for each check. FAIL is a failure and UNRESOLVED an error.
std::string junit_xml(const CiResult& result);
// `all` as for checks_table.
std::string markdown_summary(const CiResult& result, bool all);

}  // namespace canary
