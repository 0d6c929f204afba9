#include "cli/verdict/ci_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/verdict/markup.hpp"
#include "cli/verdict/text.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

std::string headline_of(const CiResult& result) {
  return result.error && !result.state.verdict ? "ERROR" : grade_text(result.state);
}

std::vector<std::string> notes_for(const CiResult& result, bool all) {
  if (result.state.verdict) return notes_of(*result.state.verdict, all);
  return {result.error.value_or(std::string(still_open))};
}

}  // namespace

std::string junit_xml(const CiResult& result) {
  const auto& state = result.state;
  Suite suite(state.environment);
  const auto causes = state.verdict ? state.verdict->causes : std::vector<Cause>();
  auto text = headline_of(result) + ", run " + state.run + "\n";
  for (const auto& cause : causes) text += cause_text(cause) + "\n";
  suite.add("verdict", element_for(state.grade()), text + join(notes_for(result, true), "\n"));
  if (!state.verdict) return suite.finish();
  if (result.error) suite.add("command", "error", *result.error);
  const auto& checks = state.verdict->checks;
  for (const auto& check : checks) {
    auto message = fmt::format("{}: the probe said {}, and the listener saw {}",
                               finding_cell(check), probe_cell(check), listener_cell(check));
    for (const auto& cause : causes) {
      if (std::ranges::count(cause.checks, check.id) > 0) message += "\nCause: " + cause.summary;
    }
    suite.add(
        check.id,
        check.grade == Grade::partial && !check.tried() ? "skipped" : element_for(check.grade),
        message);
  }
  for (const auto& id : state.verdict->untested) {
    if (std::ranges::count(checks, id, &CheckVerdict::id) == 0)
      suite.add(id, "skipped", "not tested");
  }
  return suite.finish();
}

std::string markdown_summary(const CiResult& result, bool all) {
  const auto& state = result.state;
  auto text = fmt::format("## Egress Canary: {} for {}\n\n", headline_of(result),
                          markdown(state.environment));
  for (const auto& cause : state.verdict ? state.verdict->causes : std::vector<Cause>())
    text += markdown(cause);
  for (const auto& note : notes_for(result, all)) text += "- " + markdown(note) + "\n";
  if (!state.verdict) return text + "\n";
  if (result.error) text += "- **The command failed:** " + markdown(*result.error) + "\n";
  if (!all) return text + "\nRun " + markdown(state.run) + ".\n\n";
  const auto rows = checks_table(*state.verdict);
  for (const auto& row : rows) {
    text += "\n|";
    for (const auto& contents : row) text += " " + markdown(contents) + " |";
    if (&row == &rows.front()) text += "\n|---|---|---|---|";
  }
  if (!rows.empty()) text += "\n";
  return text + fmt::format("\nRun {}. {}\n\n", markdown(state.run),
                            markdown(coverage_line(*state.verdict)));
}

}  // namespace canary
