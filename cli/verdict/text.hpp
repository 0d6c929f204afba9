#pragma once

#include <string>

#include "cli/output.hpp"
#include "common/model/verdict/run_state.hpp"

// A verdict as text: its causes, its notes and its table of checks. What prints is for the main
// thread, and the rest is safe on any.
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

// In the grade's colour, if standard output is a terminal.
std::string coloured(const std::string& word, Grade grade);

// `line` comes before the first word, and further lines are indented by `indent` spaces.
void print_wrapped(const std::string& paragraph, std::string line = "", std::size_t indent = 2);
// `where` names the sandboxes that have it, if there are several to tell apart.
void print_cause(const Cause& cause, const std::string& where = "");
void print_verdict(const RunState& state, bool all);

}  // namespace canary
