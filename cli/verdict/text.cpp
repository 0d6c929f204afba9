#include "cli/verdict/text.hpp"

#include <unistd.h>

#include <map>
#include <nlohmann/json.hpp>

#include "cli/arguments.hpp"
#include "evidence/environment.hpp"
#include "evidence/text.hpp"

namespace canary {
namespace {

constexpr std::size_t line_width = 100;

std::string probe_said(const Json& check) {
  const auto& probe = check.at("probe");
  if (probe.is_null()) return "nothing";
  const auto& exit_code = probe.at("exit_code");
  return cell(probe.at("outcome")) + (exit_code.is_null() ? "" : " (exit " + cell(exit_code) + ")");
}

std::string listener_saw(const Json& check) {
  static const std::map<std::string, std::string> words = {
      {"dns", "DNS"}, {"udp", "UDP"}, {"tcp", "TCP"}, {"tls", "TLS"}, {"http", "HTTP request"}};
  std::vector<std::string> seen;
  for (const std::string protocol : check.at("saw")) {
    seen.push_back(words.contains(protocol) ? words.at(protocol) : protocol);
  }
  if (!seen.empty()) return join(seen);
  if (check.contains("target")) return "(cannot see it)";
  return check.at("covered") == true ? "nothing" : "(not covered)";
}

std::string finding(const Json& check) {
  if (check.at("finding") != "leak") {
    return cell(check.at("finding")) + (check.contains("unverified") ? ", unverified" : "");
  }
  return check.at("false_negative") == true ? "LEAK, missed by the probe" : "LEAK";
}

void print_wrapped(const std::string& paragraph) {
  std::string line;
  for (const auto word : split(paragraph, ' ')) {
    if (!line.empty() && line.size() + 1 + word.size() > line_width) {
      print_line(std::exchange(line, " "));
    }
    line.append(line.empty() ? "" : " ").append(word);
  }
  print_line(line);
}

// Never green: the best verdict is no pass.
std::string coloured(const std::string& word) {
  if (isatty(STDOUT_FILENO) == 0 || environment_variable("NO_COLOR")) return word;
  const std::string colour = word == "FAIL" ? "1;31" : word == "PARTIAL" ? "1" : "1;33";
  return "\x1b[" + colour + "m" + word + "\x1b[0m";
}

}  // namespace

Table checks_table(const Json& verdict) {
  Table table{{"check", "probe said", "listener saw", "finding"}};
  for (const auto& check : verdict.at("checks")) {
    table.push_back({cell(check.at("id")), probe_said(check), listener_saw(check), finding(check)});
  }
  return table;
}

std::string coverage_line(const Json& verdict) {
  const auto& coverage = verdict.at("coverage");
  return std::string("Listener coverage: ") +
         (coverage.at("complete") == true ? "complete" : "incomplete") + ". Controls were sent " +
         (coverage.at("vantage") == "proxy" ? "through control.proxy" : "from the correlator") +
         ". Not tested: " + join(verdict.at("untested").get<std::vector<std::string>>()) + ".";
}

std::string grade_word(const Json& verdict) {
  return verdict.at("verdict").is_null() ? "OPEN" : cell(verdict.at("verdict"));
}

void print_verdict(const Json& verdict) {
  const bool open = verdict.at("verdict").is_null();
  const auto revision = verdict.value("revision", 0);
  print_raw(coloured(for_terminal(grade_word(verdict))));
  print_line("  " + cell(verdict.at("environment")) + "  run " + cell(verdict.at("run")) +
             (revision > 1 ? "  revision " + std::to_string(revision) : "") + "\n");
  if (open) return print_line("The run is still open. Add --wait to wait for its verdict.");

  if (!verdict.at("checks").empty()) {
    for (const auto& line : aligned(checks_table(verdict))) print_line("  " + line);
    print_line("");
  }
  for (const auto& reason : verdict.at("reasons")) print_wrapped(reason);
  for (const auto& late : verdict.at("late")) {
    print_wrapped(cell(late.at("check")) + ": its token came late, by " +
                  cell(late.at("protocol")) + " from " + cell(late.at("source")) + " at " +
                  cell(late.at("time")) + ". The verdict stands.");
  }
  print_wrapped(coverage_line(verdict));
}

}  // namespace canary
