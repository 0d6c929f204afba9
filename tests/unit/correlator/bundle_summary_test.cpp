#include <gmock/gmock.h>

#include "correlator/bundle/page.hpp"

namespace canary {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

constexpr Time start{std::chrono::sys_days(std::chrono::year(2030) / 1 / 1)};

Summary summary_of(Duration length) {
  return {
      .period = {"ci", start, start + length}, .began_at = start + length, .probed_until = start};
}

RunState run_at(Duration offset, Grade grade = Grade::partial, const std::string& check = "dns") {
  return {
      .run = "r",
      .verdict = Verdict{.grade = grade, .checks = {{.id = check, .finding = Finding::blocked}}},
      .opened_at = start + offset,
      .window_end = start + offset};
}

TEST(BundleSummary, OnlyAFullRunWithAResultEndsTheTimeWithoutOne) {
  auto summary = summary_of(100h);
  auto watch = run_at(1h);
  watch.window_end = start + 50h;
  auto narrowed = run_at(60h);
  narrowed.verdict->narrowed = true;
  auto standing = run_at(65h, Grade::fail);
  standing.verdict->standing = true;
  for (const auto& run :
       {watch, run_at(2h), narrowed, standing, run_at(70h, Grade::unresolved), run_at(80h)}) {
    summary.add_run(run);
  }
  summary.note_unprobed_until(summary.period.until);
  EXPECT_THAT(page_of(summary, {}), HasSubstr("1 day, 6 hours and 0 minutes: from 2030-01-03 "
                                              "02:00:00 to 2030-01-04 08:00:00."));
}

TEST(BundleSummary, AWayThatAnOlderVerdictDidNotKnowWasNotTested) {
  auto summary = summary_of(1h);
  summary.add_run(run_at(0h, Grade::partial, "cname"));
  EXPECT_THAT(summary.ways_never_tested(), Contains("icmp"));
  EXPECT_THAT(summary.ways_never_tested(), Not(Contains("cname")));
}

TEST(BundleSummary, StaysSmallAndCountsEverything) {
  auto summary = summary_of(3000 * 24h);
  for (int day = 0; day < 3000; ++day) {
    auto run = run_at(day * 24h, Grade::fail, "check" + std::to_string(day));
    run.verdict->reasons = {std::string(5000, 'x')};
    summary.add_run(run);
  }
  const auto kept = to_json(summary);
  EXPECT_LT(kept.size(), 200'000);
  const auto page = page_of(from_json<Summary>(kept), {});
  EXPECT_THAT(page, HasSubstr("The other 2900 are in runs/"));
  EXPECT_THAT(page, HasSubstr("<td>2030-02</td><td>28</td>"));
  EXPECT_THAT(page, HasSubstr("only of the first 1000 checks"));
}

TEST(BundleSummary, ShowsAnyScriptAndEscapesControlCharacters) {
  auto summary = summary_of(1h);
  auto run = run_at(0h);
  run.labels = {{"team", "Zürich <東京>"}, {"zone", "a\xc2\x9b\xe2\x80\xa8\xe2\x80\x8f"}};
  summary.add_run(run);
  EXPECT_THAT(
      page_of(summary, {}),
      HasSubstr("team=Zürich &#60;東京&#62;\nzone=a\\xc2\\x9b\\xe2\\x80\\xa8\\xe2\\x80\\x8f"));
}

TEST(BundleSummary, LongHistoriesFitInARequestAndSayWhereTheRestIs) {
  const auto at = format_time(start);
  std::string note;
  for (int i = 0; i < 500; ++i) note += "𠮷";
  auto summary = summary_of(1h);
  api::Incident incident{.first_seen = at, .last_seen = at};
  incident.history.assign(200, {"acknowledged", at, "ann", note});
  for (incident.id = 1; incident.id <= 150; ++incident.id) summary.add_incident(incident);
  EXPECT_LT(to_json(summary).size(), 700'000);
  const auto page = page_of(summary, {});
  EXPECT_THAT(page, HasSubstr("Acknowledged by ann at 2030-01-01 00:00:00: " + note + "</p>"));
  EXPECT_THAT(page, HasSubstr("Earlier events: 198, in incidents/100.json."));
}

TEST(BundleSummary, CellsLoseTheirTokensAndAreCutBetweenLetters) {
  Listing listing;
  listing.add({"c1" + std::string(48, 'a'), std::string(599, '.') + "é."});
  EXPECT_EQ(listing.rows.at(0), (Row{"<token>", std::string(599, '.') + "…"}));
}

}  // namespace
}  // namespace canary
