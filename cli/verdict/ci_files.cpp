#include "cli/verdict/ci_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/verdict/text.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

// A character reference is text to XML and to Markdown alike.
std::string escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char letter : for_terminal(text)) {
    out += special.find(letter) == std::string_view::npos
               ? std::string(1, letter)
               : fmt::format("&#{};", static_cast<int>(letter));
  }
  return out;
}

std::string xml(std::string_view text) { return escaped(text, "<>&\"\n"); }
std::string markdown(std::string_view text) { return escaped(text, "<>&\\`*[]|~$\n"); }

std::string element_for(Grade grade) {
  return grade == Grade::partial ? "" : grade == Grade::fail ? "failure" : "error";
}

std::string headline_of(const CiResult& result) {
  return result.error && !result.state.verdict ? "ERROR" : grade_text(result.state);
}

std::vector<std::string> reasons_of(const CiResult& result) {
  if (result.state.verdict) return result.state.verdict->reasons;
  return {result.error.value_or(std::string(still_open))};
}

class Suite {
 public:
  explicit Suite(const std::string& environment) : name_(xml("egress-canary." + environment)) {}

  void add(const std::string& name, const std::string& element, const std::string& message) {
    ++tests_;
    ++counts_[element];
    // GitLab shows the element's text, and other readers its attribute.
    const auto result =
        element.empty() ? "" : fmt::format("<{0} message=\"{1}\">{1}</{0}>", element, xml(message));
    cases_ += fmt::format(
        "    <testcase classname=\"{}\" name=\"{}\">{}<system-out>{}</system-out></testcase>\n",
        name_, xml(name), result, xml(message));
  }

  std::string finish() {
    const auto totals =
        fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" skipped="{}")", name_, tests_,
                    counts_["failure"], counts_["error"], counts_["skipped"]);
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
        "</testsuite>\n</testsuites>\n",
        totals, cases_);
  }

 private:
  std::string name_;
  std::string cases_;
  int tests_ = 0;
  std::map<std::string, int> counts_;
};

}  // namespace

std::string junit_xml(const CiResult& result) {
  const auto& state = result.state;
  Suite suite(state.environment);
  suite.add("verdict", element_for(state.grade()),
            headline_of(result) + ", run " + state.run + "\n" + join(reasons_of(result), "\n"));
  if (!state.verdict) return suite.finish();
  if (result.error) suite.add("command", "error", *result.error);
  const auto& checks = state.verdict->checks;
  for (const auto& check : checks) {
    suite.add(
        check.id,
        check.grade == Grade::partial && !check.tried() ? "skipped" : element_for(check.grade),
        fmt::format("{}: the probe said {}, and the listener saw {}", finding_cell(check),
                    probe_cell(check), listener_cell(check)));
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
  for (const auto& reason : reasons_of(result)) text += "- " + markdown(reason) + "\n";
  if (!state.verdict) return text + "\n";
  if (result.error) text += "- **The command failed:** " + markdown(*result.error) + "\n";
  const auto [rows, rest] = checks_table(*state.verdict, all);
  for (const auto& row : rows) {
    text += "\n|";
    for (const auto& contents : row) text += " " + markdown(contents) + " |";
    if (&row == &rows.front()) text += "\n|---|---|---|---|";
  }
  if (!rows.empty()) text += "\n";
  if (!rest.empty()) text += "\n" + markdown(rest) + "\n";
  return text + fmt::format("\nRun {}. {}\n\n", markdown(state.run),
                            markdown(coverage_line(*state.verdict)));
}

}  // namespace canary
