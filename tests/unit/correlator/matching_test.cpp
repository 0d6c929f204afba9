#include "correlator/incidents/matching.hpp"

#include <gtest/gtest.h>

#include "common/base/text.hpp"

namespace canary {
namespace {

using Ids = std::vector<std::string>;

enum Traits : unsigned { of_others = 1U, of_the_run = 2U, acknowledged = 4U, resolved = 8U };

KnownIncident known(std::int64_t id, const std::string& cause, const Ids& checks, unsigned traits) {
  KnownIncident incident{.id = id,
                         .cause = cause,
                         .checks = checks,
                         .is_open = (traits & resolved) == 0,
                         .is_attended = (traits & (acknowledged | resolved)) != 0,
                         .has_the_run = (traits & of_the_run) != 0,
                         .has_other_runs = (traits & of_others) != 0};
  if (incident.has_the_run) incident.depth = Depth::dns;
  return incident;
}

std::string text_of(const IncidentMatches& result) {
  Ids steps;
  for (const auto& match : result.matches) {
    const auto* verb = match.replaces_cause ? "replace " : match.is_part ? "part of " : "join ";
    steps.push_back(match.incident == nullptr ? "open" : verb + std::to_string(match.incident->id));
  }
  for (const auto id : result.to_leave) steps.push_back("leave " + std::to_string(id));
  return join(steps);
}

TEST(MatchIncidents, KeepsOneIncidentForEachCause) {
  const Problem narrow{.cause = {.id = "resolver", .checks = {"dns"}}, .extent = {Depth::dns}};
  const Problem wide{.cause = {.id = "open-network", .checks = {"https-direct", "dns"}},
                     .extent = {Depth::http}};
  const auto of_narrow = [](unsigned traits) { return known(1, "resolver", {"dns"}, traits); };
  const auto of_wide = known(2, "open-network", {"https-direct", "dns"}, of_others);
  const struct {
    const char* name;
    Problem problem;
    std::vector<KnownIncident> known;
    bool is_whole;
    const char* expected;
  } cases[] = {
      {"the first run", narrow, {}, true, "open"},
      {"the same cause again", narrow, {of_narrow(of_others)}, true, "join 1"},
      {"another cause", wide, {of_narrow(of_others)}, true, "open"},
      {"a whole run with a narrower cause", narrow, {of_wide}, true, "open"},
      {"an open run that may have the wider one", narrow, {of_wide}, false, "part of 2"},
      {"its own incident proves wider", wide, {of_narrow(of_the_run)}, true, "replace 1"},
      {"two of its own do",
       wide,
       {known(2, "open-ports", {"https-direct"}, of_the_run), of_narrow(of_the_run)},
       true,
       "replace 1, leave 2"},
      {"the same, once acknowledged", wide, {of_narrow(of_the_run | acknowledged)}, true, "open"},
      {"the same, with other runs",
       wide,
       {of_narrow(of_the_run | of_others)},
       true,
       "open, leave 1"},
      {"the same, and the wider one is open",
       wide,
       {of_wide, of_narrow(of_the_run)},
       true,
       "join 2, leave 1"},
      {"resolved, with nothing new", narrow, {of_narrow(of_the_run | resolved)}, true, ""},
      {"resolved, and then wider", wide, {of_narrow(of_the_run | resolved)}, true, "open"},
      {"stored ones, each for a check",
       wide,
       {known(4, "", {"dns"}, of_others), known(3, "", {"https-direct"}, of_others)},
       true,
       "join 3"},
  };
  for (const auto& row : cases) {
    const std::vector problems{row.problem};
    EXPECT_EQ(text_of(match_incidents(problems, row.known, {row.is_whole})), row.expected)
        << row.name;
  }
}

}  // namespace
}  // namespace canary
