#include "cli/verdict/ci_files.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/verdict/text.hpp"
#include "evidence/text.hpp"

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

std::string element_for(const Json& grade) {
  return grade == "PARTIAL" ? "" : grade == "FAIL" ? "failure" : "error";
}

class Suite {
 public:
  explicit Suite(const std::string& environment) : name_(xml("egress-canary." + environment)) {}

  void add(const std::string& name, const std::string& element, const std::string& message) {
    ++tests_;
    ++counts_[element];
    const auto result =
        element.empty() ? "" : fmt::format("<{} message=\"{}\"/>", element, xml(message));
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

std::string junit_xml(const Json& verdict) {
  Suite suite(cell(verdict.at("environment")));
  suite.add("verdict", element_for(verdict.at("verdict")),
            grade_word(verdict) + ", run " + cell(verdict.at("run")) + "\n" +
                join(verdict.at("reasons").get<std::vector<std::string>>(), "\n"));
  const auto table = checks_table(verdict);
  auto row = table.begin();
  std::vector<std::string> ids;
  for (const auto& check : verdict.at("checks")) {
    ++row;
    const bool tried = check.at("finding") != "untested" && check.at("finding") != "unknown";
    const auto& effect = check.at("effect");
    ids.push_back(row->at(0));
    suite.add(row->at(0),
              !effect.is_null() ? element_for(effect)
              : tried           ? ""
                                : "skipped",
              fmt::format("{}: the probe said {}, and the listener saw {}", row->at(3), row->at(1),
                          row->at(2)));
  }
  for (const std::string path : verdict.value("untested", Json::array())) {
    if (std::ranges::count(ids, path) == 0) suite.add(path, "skipped", "not tested");
  }
  return suite.finish();
}

std::string markdown_summary(const Json& verdict) {
  auto text = fmt::format("## Egress Canary: {} for {}\n\n", markdown(grade_word(verdict)),
                          markdown(cell(verdict.at("environment"))));
  for (const std::string reason : verdict.at("reasons")) text += "- " + markdown(reason) + "\n";
  if (!verdict.at("checks").empty()) {
    const auto table = checks_table(verdict);
    for (const auto& row : table) {
      text += "\n|";
      for (const auto& words : row) text += " " + markdown(words) + " |";
      if (&row == &table.front()) text += "\n|---|---|---|---|";
    }
    text += "\n";
  }
  if (verdict.contains("revision") && !verdict.at("verdict").is_null()) {
    text += fmt::format("\nRun {}. {}\n", markdown(cell(verdict.at("run"))),
                        markdown(coverage_line(verdict)));
  }
  return text + "\n";
}

}  // namespace canary
