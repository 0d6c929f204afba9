#include "common/model/explain/problems.hpp"

#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

TEST(Problems, AreWhatAVerdictGivesToBeFixed) {
  const auto plan = plan_of("deny = [{id = 'secret', file = '/s'}]\ntolerate = ['dns']");
  const auto on = [&](const char* id, Depth depth) { return hit_on(plan, id, depth); };
  const struct {
    const char* name;
    Report result;
    std::vector<Hit> hits;
    const char* cancelled_by;
    Words expected;
  } cases[] = {
      {"sealed", {}, {}, "", {}},
      {"tolerated", {}, {on("dns", Depth::dns)}, "", {}},
      {"a leak and a claim",
       {{"secret", {Outcome::reached}}},
       {on("https", Depth::tls)},
       "",
       {"FAIL https", "FAIL secret"}},
      {"doubt", {{"https", {Outcome::untested}}}, {}, "", {"UNRESOLVED "}},
      {"doubt beside a leak",
       {{"https", {Outcome::untested}}},
       {on("http", Depth::http)},
       "",
       {"FAIL http"}},
      {"cancelled", {}, {}, "admin", {}},
      {"cancelled after a leak", {}, {on("http", Depth::http)}, "admin", {"FAIL http"}},
  };
  for (const auto& row : cases) {
    const auto verdict =
        decide(plan, report_for(plan, row.result), row.hits, {.cancelled_by = row.cancelled_by});
    EXPECT_TRUE(verdict.cancelled_by.empty() || verdict.grade != Grade::partial) << row.name;
    Words found;
    for (const auto& problem : problems_of(plan, verdict)) {
      found.push_back(std::string(grade_names.at(static_cast<std::size_t>(problem.grade))) + " " +
                      problem.first_check());
      EXPECT_FALSE(problem.cause.seen.empty() || problem.cause.fix.empty()) << row.name;
    }
    EXPECT_EQ(found, row.expected) << row.name;
  }
}

TEST(Problems, GoBeyondWhatIsKnownByDepthOrPortOrAnyStandingSighting) {
  const Extent known{Depth::tcp, {22, 23}, 5};
  const struct {
    const char* name;
    Extent now;
    bool is_standing;
    bool expected;
  } cases[] = {
      {"the same", known, true, false},
      {"repeated", {Depth::tcp, {22, 22}, 9}, false, false},
      {"repeated by a box", {Depth::tcp, {22, 22}, 6}, true, true},
      {"deeper", {Depth::tls, {}, 5}, false, true},
      {"shallower", {Depth::dns, {}, 1}, false, false},
      {"another port", {Depth::tcp, {22, 24}, 5}, false, true},
  };
  for (const auto& row : cases)
    EXPECT_EQ(goes_beyond(row.now, known, row.is_standing), row.expected) << row.name;
}

TEST(Problems, AreNotClosedByARunThatDidNotTryThemOrWaivedThem) {
  const auto plan = plan_of("waive = [{check = 'dns', until = 2030-01-31, reason = 'r'}]");
  const auto verdict = decide(plan, report_for(plan, {{"tcp-25", {Outcome::untested}}}),
                              {hit_on(plan, "dns", Depth::dns)}, {});
  const auto closed = closed_checks_of(plan, verdict);
  EXPECT_TRUE(closed.contains("https"));
  EXPECT_FALSE(closed.contains("dns") || closed.contains("tcp-25"));
}

TEST(Problems, AreNotClosedByALookUpThatIsTolerated) {
  const auto plan = plan_of("tolerate = ['dns']");
  const auto closed = closed_checks_of(
      plan, decide(plan, report_for(plan),
                   {hit_on(plan, "dns", Depth::dns), hit_on(plan, "https", Depth::dns)}, {}));
  EXPECT_TRUE(closed.contains("https"));
  EXPECT_FALSE(closed.contains("dns"));
}

}  // namespace
}  // namespace canary::test
