#include "cli/verdict/ci_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "cli/verdict/text.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

// A character reference is text to XML and to Markdown alike.
std::string escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char letter : text) {
    out += special.find(letter) == std::string_view::npos
               ? std::string(1, letter)
               : fmt::format("&#{};", static_cast<int>(letter));
  }
  return out;
}

std::string xml(std::string_view text) { return escaped(for_terminal(text), "<>&\"\n"); }

// Renderers make links of URLs, mail addresses and mentions, some of them even after they have
// decoded character references. None does so in a code span.
std::string markdown_word(std::string_view word) {
  const auto has = [lower = to_lower(word)](std::string_view part) {
    return lower.find(part) != std::string::npos;
  };
  if (has("://") || has("www.") || has("@")) return fmt::format("`{}`", word);
  // Underscores that follow a letter, as in a check's id, cannot start emphasis.
  const bool may_emphasise =
      word.starts_with('_') || std::ranges::adjacent_find(word, [](unsigned char one, char next) {
                                 return next == '_' && std::isalnum(one) == 0;
                               }) != word.end();
  return escaped(escaped(word, "&\\*~$"), may_emphasise ? "_" : "");
}

std::string markdown(std::string_view text) {
  const auto shown = for_terminal(text);
  std::string out;
  for (std::string_view rest = shown; !rest.empty();) {
    // A backtick would end a code span, and a bar a table's cell. Brackets stay out of code spans
    // too, so that they are harmless in a renderer that has none.
    const auto word = rest.substr(0, rest.find_first_of(" `|\n<>[]"));
    const auto separator = rest.substr(word.size(), 1);
    out += markdown_word(word) + escaped(separator, "`|\n<>[]");
    rest.remove_prefix(word.size() + separator.size());
  }
  return out;
}

std::string element_for(Grade grade) {
  return grade == Grade::partial ? "" : grade == Grade::fail ? "failure" : "error";
}

std::string headline_of(const CiResult& result) {
  return result.error && !result.state.verdict ? "ERROR" : grade_text(result.state);
}

std::vector<std::string> notes_for(const CiResult& result, bool all) {
  if (result.state.verdict) return notes_of(*result.state.verdict, all);
  return {result.error.value_or(std::string(still_open))};
}

std::string cause_text(const Cause& cause) {
  return fmt::format("{}\nSeen: {}.\nFix: {}", cause.summary, cause.seen, cause.fix);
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
  for (const auto& cause : state.verdict ? state.verdict->causes : std::vector<Cause>()) {
    text += fmt::format("**{}**\n\nSeen: {}.\n\nFix: {}\n\n", markdown(cause.summary),
                        markdown(cause.seen), markdown(cause.fix));
  }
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
