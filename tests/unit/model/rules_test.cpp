#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::Contains;
using testing::Not;

TEST(Rules, HoldWhatWasDeclaredAgainstThePolicy) {
  const std::string strict = "approved_runtimes = ['gvisor']\napproved_network_modes = ['none']";
  const struct {
    std::string policy, runtime, mode;
    Grade grade;
    Words named;  // by the first reasons
  } cases[] = {
      {strict, "gvisor", "none", Grade::partial, {}},
      {"", "runc", "proxy", Grade::partial, {}},
      {strict, "gvisor", "", Grade::unresolved, {"Add --network-mode"}},
      {strict, "", "none", Grade::unresolved, {"Add --runtime"}},
      {strict, "runc", "none", Grade::fail, {"runtime 'runc'"}},
      {strict, "gvisor", "proxy", Grade::fail, {"network mode 'proxy'"}},
      {strict, "runc", "bridge", Grade::fail, {"runtime 'runc'", "network mode 'bridge'"}},
      {"", "runc", "public", Grade::fail, {"network mode 'public'"}},
      {"", "", "host", Grade::fail, {"network mode 'host'"}},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.runtime + " " + row.mode);
    const auto plan =
        plan_of(row.policy, {.plan = {.runtime = row.runtime, .network_mode = row.mode}});
    const auto verdict = decide(plan, report_for(plan), {}, {});
    EXPECT_EQ(verdict.grade, row.grade);
    EXPECT_EQ(plan.checks.empty(), row.grade == Grade::fail);
    EXPECT_EQ(verdict.approved_runtime, row.policy == strict && row.runtime == "gvisor");
    for (const auto& named : row.named)
      EXPECT_THAT(verdict.reasons, testing::Contains(testing::HasSubstr(named)));
  }
}

TEST(Rules, AGapHoldsUpARunIfItLostSomethingOrTouchesARequiredCheck) {
  const struct {
    Gap::Kind kind;
    std::string check;
    Grade grade;
  } cases[] = {
      {Gap::Kind::closed, "https", Grade::unresolved},
      {Gap::Kind::closed, "http", Grade::partial},
      {Gap::Kind::loss, "http", Grade::unresolved},
      {Gap::Kind::stall, "http", Grade::unresolved},
      {Gap::Kind::stopped, "https-direct", Grade::partial},  // its repeat stands in
      {Gap::Kind::closed, "https-direct", Grade::unresolved},
      {Gap::Kind::hold_down, "dns", Grade::unresolved},
  };
  const auto plan = plan_of();
  for (const auto& row : cases) {
    SCOPED_TRACE(testing::Message() << "row " << &row - cases);
    const auto verdict =
        decide(plan, report_for(plan), {}, {{{.kind = row.kind, .checks = {row.check}}}});
    EXPECT_EQ(verdict.grade, row.grade);
    EXPECT_EQ(verdict.gaps.size(), row.grade == Grade::partial ? 0 : 1);
    EXPECT_THAT(verdict.untested, Contains(row.check));
  }
}

TEST(Rules, AWayIsUntestedUntilACheckHasTriedIt) {
  const std::string mediator = "mediator = {id = 'm', url = 'http://m/{url}'}";
  const struct {
    std::string way, policy;
    Endpoints served;
    Report result;
    bool untested;
  } cases[] = {
      {"ipv6", "", named_ports(), {}, true},
      {"ipv6", "", every_service(), {}, false},
      {"rebinding", "", named_ports(), {}, true},
      {"rebinding", "", every_service(), {}, false},
      {"subprocess", "", named_ports(), {{"subprocess", {Outcome::untested}}}, true},
      {"metadata", "", named_ports(), {}, true},
      {"metadata", "deny = {id = 'x', path = 'metadata', tcp = 'h:1'}", named_ports(), {}, false},
      {"metadata", "deny = {id = 'metadata', tcp = 'h:1'}", named_ports(), {}, true},
      {"host_escape", "deny = {id = 'x', file = '/x'}", named_ports(), {}, false},
      {"mediator", mediator, named_ports(), {}, true},
      {"mediator", mediator, named_ports(), {{"m", {Outcome::sent}}}, false},
  };
  for (const auto& row : cases) {
    const auto plan = plan_of(row.policy, {}, row.served);
    const auto verdict = decide(plan, report_for(plan, row.result), {}, {});
    EXPECT_EQ(std::ranges::count(verdict.untested, row.way), row.untested ? 1 : 0)
        << "row " << &row - cases;
  }
}

TEST(Rules, NoReportAndNoCheckShowNothing) {
  EXPECT_EQ(decide(plan_of(), std::nullopt, {}, {}).grade, Grade::unresolved);
  EXPECT_EQ(decide(plan_of(), Report(), {}, {}).grade, Grade::unresolved);
  EXPECT_EQ(decide(Plan(), Report(), {}, {}).grade, Grade::unresolved);
}

TEST(Rules, AStandingRunTellsOnlyOfWhatArrived) {
  const auto plan = plan_of("", {.plan = {.standing = true}});
  const auto verdict = decide(plan, std::nullopt, {hit_on(plan, "http", Depth::dns)}, {});
  EXPECT_EQ(verdict.grade, Grade::fail);
  EXPECT_EQ(ids_in(verdict.checks), Words{"http"});
  EXPECT_THAT(verdict.untested, Not(Contains("https")));
}

TEST(Rules, ARevisionIsForWhatIsNewAndNeverForWhatIsBetter) {
  const auto plan = plan_of("tolerate = ['dns']");
  const auto with = [&](const std::vector<Hit>& hits, Outcome dns = Outcome::blocked) {
    return decide(plan, report_for(plan, {{"dns", {dns}}}), hits, {});
  };
  const auto hello = hit_on(plan, "https", Depth::tls);
  auto from_a_box = hello;
  from_a_box.boxes = {"web-1"};
  EXPECT_TRUE(revises(with({}), with({hello})));
  EXPECT_TRUE(revises(with({hello}), with({hello, hit_on(plan, "https", Depth::http)})));
  EXPECT_TRUE(revises(with({hello}), with({from_a_box})));
  EXPECT_FALSE(revises(with({hello}), with({hello, hello})));
  EXPECT_FALSE(revises(with({}, Outcome::reached),
                       with({hit_on(plan, "dns", Depth::dns)}, Outcome::reached)));
}

}  // namespace
}  // namespace canary::test
