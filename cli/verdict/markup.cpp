#include "cli/verdict/markup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "cli/output.hpp"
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

}  // namespace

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

std::string markdown(const Cause& cause) {
  return fmt::format("**{}**\n\nSeen: {}.\n\nFix: {}\n\n", markdown(cause.summary),
                     markdown(cause.seen), markdown(cause.fix));
}

std::string cause_text(const Cause& cause) {
  return fmt::format("{}\nSeen: {}.\nFix: {}", cause.summary, cause.seen, cause.fix);
}

Suite::Suite(const std::string& environment) : name_(xml("egress-canary." + environment)) {}

void Suite::add(const std::string& name, const std::string& element, const std::string& message) {
  ++tests_;
  ++counts_[element];
  // GitLab shows the element's text, and other readers its attribute.
  const auto result =
      element.empty() ? "" : fmt::format("<{0} message=\"{1}\">{1}</{0}>", element, xml(message));
  cases_ += fmt::format(
      "    <testcase classname=\"{}\" name=\"{}\">{}<system-out>{}</system-out></testcase>\n",
      name_, xml(name), result, xml(message));
}

std::string Suite::finish() {
  const auto totals =
      fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" skipped="{}")", name_, tests_,
                  counts_["failure"], counts_["error"], counts_["skipped"]);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      totals, cases_);
}

}  // namespace canary
