#include "cli/verdict/scan_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/verdict/markup.hpp"
#include "cli/verdict/text.hpp"
#include "common/base/text.hpp"
#include "common/model/plan/local_machine.hpp"

namespace canary {
namespace {

constexpr const char* meaning_of_partial =
    "PARTIAL means that nothing got out by the ways that were tried. Other ways may exist.";

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t most_named = 12;
  std::ranges::sort(names);
  if (names.size() <= most_named + 1) return join_with_and(names);
  return fmt::format("{} and {} more", join(std::span(names).first(most_named)),
                     names.size() - most_named);
}

std::string remark_on(const ScanResult& result) {
  const auto& verdict = *result.state.value.verdict;
  if (verdict.grade == Grade::unresolved) {
    auto reason = result.problem.empty() && !verdict.reasons.empty() ? verdict.reasons.front()
                                                                     : result.problem;
    return printable(reason, 500);
  }
  std::vector<std::string> words;
  for (const auto& cause : verdict.causes) words.push_back(cause.id);
  if (verdict.container && verdict.container->privileged) words.emplace_back("(privileged)");
  if (verdict.observed && !verdict.observed->other_users.empty())
    words.push_back("(not as user " + join(verdict.observed->other_users) + ")");
  if (std::ranges::count(verdict.checks, Finding::waived, &CheckVerdict::finding) > 0)
    words.emplace_back("(a leak is waived)");
  if (verdict.narrowed && verdict.vantage != Vantage::local) words.emplace_back("(narrowed)");
  return join(words, " ");
}

}  // namespace

void ScanReport::add(const ScanResult& result) {
  const auto& state = result.state.value;
  auto& row = rows_.emplace_back(Row{result.name, state.run, state.grade(), remark_on(result)});
  for (const auto& cause : state.verdict->causes) {
    // A cause that is fixed elsewhere, as at another proxy, is another cause.
    auto known = std::ranges::find_if(causes_, [&](const SharedCause& one) {
      return one.cause.summary == cause.summary && one.cause.fix == cause.fix;
    });
    if (known == causes_.end()) known = causes_.insert(known, {cause});
    known->names.push_back(result.name);
    row.causes.push_back(static_cast<std::size_t>(known - causes_.begin()));
  }
}

Grade ScanReport::grade() const {
  return rows_.empty() ? Grade::unresolved : std::ranges::max(rows_, {}, &Row::grade).grade;
}

long ScanReport::count(Grade grade) const { return std::ranges::count(rows_, grade, &Row::grade); }

std::vector<ScanReport::Row> ScanReport::worst_first() const {
  auto rows = rows_;
  std::ranges::sort(rows, [](const Row& one, const Row& other) {
    return std::tie(other.grade, one.name) < std::tie(one.grade, other.name);
  });
  return rows;
}

std::vector<ScanReport::SharedCause> ScanReport::widest_first() const {
  auto causes = causes_;
  std::ranges::stable_sort(causes, std::greater(), [](auto& one) { return one.names.size(); });
  return causes;
}

std::string ScanReport::totals() const {
  if (rows_.empty()) return "Nothing was checked.";
  std::vector<std::string> parts;
  for (const auto grade : {Grade::fail, Grade::unresolved, Grade::partial}) {
    if (count(grade) > 0) parts.push_back(fmt::format("{} {}", count(grade), name_of(grade)));
  }
  return fmt::format("{} checked: {}.", rows_.size(), join_with_and(parts));
}

void ScanReport::print_latest(std::size_t name_width) const {
  constexpr std::size_t grade_width = 12;
  const auto& row = rows_.back();
  const auto grade = name_of(row.grade);
  print_raw(coloured(grade, row.grade) + std::string(grade_width - grade.size(), ' '));
  print_line(trim(fmt::format("{:{}}  {}  {}", row.name, name_width,
                              row.run.empty() ? "no run" : "run " + row.run, row.remark)));
}

void ScanReport::print_summary(bool is_local) const {
  print_line("");
  // Each of them has a run that shows its own evidence.
  for (const auto& [cause, names] : widest_first()) print_cause(cause, some_of(names) + ".");
  print_line(totals() + (is_local ? " `check --local --container NAME` shows one in full."
                                  : " `canary run verdict RUN` shows one in full."));
  if (count(Grade::partial) > 0) print_line(meaning_of_partial);
  if (is_local) print_line(reach_of_local_run);
}

std::string ScanReport::junit(const Error& error) const {
  Suite suite(environment_);
  suite.add("scan", error || rows_.empty() ? "error" : "", error.value_or(totals()));
  for (const auto& row : worst_first()) {
    auto text = fmt::format("{}, run {}\n{}", name_of(row.grade), row.run, row.remark);
    for (const auto position : row.causes) {
      const auto& cause = causes_[position].cause;
      text += "\n" + cause.summary + "\nFix: " + cause.fix;
    }
    suite.add(row.name, element_for(row.grade), text);
  }
  return suite.finish();
}

std::string ScanReport::summary(const Error& error) const {
  auto text = fmt::format("## Egress Canary: {} for {}\n\n",
                          error && grade() != Grade::fail ? "ERROR" : name_of(grade()),
                          markdown(environment_));
  if (error) text += "**The command failed:** " + markdown(*error) + "\n\n";
  for (const auto& [cause, names] : widest_first())
    text += markdown(cause) + "In: " + markdown(some_of(names)) + ".\n\n";
  text +=
      totals() + (count(Grade::partial) > 0 ? " " + std::string(meaning_of_partial) : "") + "\n\n";
  if (rows_.empty()) return text;
  text += "| Verdict | Container | Run | Why |\n|---|---|---|---|\n";
  for (const auto& row : worst_first()) {
    text += fmt::format("| {} | {} | {} | {} |\n", name_of(row.grade), markdown(row.name),
                        markdown(row.run), markdown(row.remark));
  }
  return text + "\n";
}

}  // namespace canary
