#pragma once

#include <string>

#include "cli/output.hpp"
#include "common/model/verdict/run_state.hpp"

// A verdict as text: its table of checks, its reasons and its coverage. `print_verdict` is for the
// main thread, and the rest are pure functions.
namespace canary {

// The cells of a check's row.
std::string probe_cell(const CheckVerdict& check);
std::string listener_cell(const CheckVerdict& check);
std::string finding_cell(const CheckVerdict& check);

struct ChecksTable {
  Table rows;        // with a heading, unless there are none
  std::string rest;  // sums up the checks that have no row; empty if all have
};
// Without `all`, only what leaked or is in doubt has a row.
ChecksTable checks_table(const Verdict& verdict, bool all);

// "Listener coverage: complete. Not tested: ..."
std::string coverage_line(const Verdict& verdict);

// "FAIL", or "OPEN" while there is no verdict.
std::string grade_text(const RunState& state);

void print_verdict(const RunState& state, bool all);

}  // namespace canary
