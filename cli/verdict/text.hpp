#pragma once

#include <string>

#include "cli/output.hpp"
#include "common/model/verdict/run_state.hpp"

// A verdict as text: its causes, its notes and its table of checks. `print_verdict` is for the
// main thread, and the rest are pure functions.
namespace canary {

// The cells of a check's row.
std::string probe_cell(const CheckVerdict& check);
std::string listener_cell(const CheckVerdict& check);
std::string finding_cell(const CheckVerdict& check);

// With a heading, unless there is no check.
Table checks_table(const Verdict& verdict);

// What follows the causes: the verdict's notes, or with `all`, or if it has none, its other
// reasons.
std::vector<std::string> notes_of(const Verdict& verdict, bool all);

// "Listener coverage: complete. Not tested: ..."
std::string coverage_line(const Verdict& verdict);

// "FAIL", or "OPEN" while there is no verdict.
std::string grade_text(const RunState& state);

void print_verdict(const RunState& state, bool all);

}  // namespace canary
