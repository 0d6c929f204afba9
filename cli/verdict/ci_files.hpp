#pragma once

#include <string>

#include "common/model/verdict/run_state.hpp"

// A run in the forms that CI systems show. All its text stays text.
namespace canary {

struct CiResult {
  RunState state;
  std::optional<std::string> error;  // the command failed, with a verdict or before one
};

// One case for the verdict and one for each check. FAIL is a failure and UNRESOLVED an error.
std::string junit_xml(const CiResult& result);
// `all` as for checks_table.
std::string markdown_summary(const CiResult& result, bool all);

}  // namespace canary
