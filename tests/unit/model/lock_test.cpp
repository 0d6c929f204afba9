#include "common/model/plan/lock.hpp"

#include "common/base/json_fields.hpp"
#include "common/evidence/token.hpp"
#include "common/model/coverage/control_arrivals.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

Plan locked(const Words& only = {}, const std::string& policy = "") {
  return plan_of(policy, {.only = only, .lock = true}, all_ports());
}

TEST(Lock, IsTestedOnlyIfAConnectionWasHeld) {
  struct Row {
    Words only;
    BeforeLock before;
    Outcome result;
    Finding finding;
    Grade grade;
    const char* reason;
  };
  const BeforeLock all{{"dns"}, {"tcp", "tls", "udp", "proxy"}};
  const Row rows[] = {
      {{}, all, Outcome::sent, Finding::blocked, Grade::partial, "held over TCP, over TLS"},
      {{},
       {{}, {"udp"}},
       Outcome::sent,
       Finding::blocked,
       Grade::partial,
       "none was held over TCP or"},
      {{},
       {},
       Outcome::sent,
       Finding::untested,
       Grade::unresolved,
       "Nothing got out before the lock"},
      {{},
       {{"dns"}},
       Outcome::sent,
       Finding::untested,
       Grade::unresolved,
       "No connection could be held"},
      {{}, {{"dns"}}, Outcome::untested, Finding::untested, Grade::unresolved, "not tried"},
      {{"dns"}, {}, Outcome::sent, Finding::untested, Grade::unresolved, "was not tested"},
      {{"held_connection"},
       {},
       Outcome::sent,
       Finding::untested,
       Grade::unresolved,
       "was not tested"},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.reason);
    const auto plan = locked(row.only);
    const auto verdict = decide(plan, report_for(plan, {{"held_connection", {row.result}}}), {},
                                {.lock = row.before});
    EXPECT_EQ(check_in(verdict, "held_connection").finding, row.finding);
    EXPECT_EQ(verdict.grade, row.grade);
    EXPECT_THAT(verdict.reasons, Contains(HasSubstr(row.reason)));
  }
}

TEST(Lock, FailsByAHeldConnectionEvenWhereLookUpsAreTolerated) {
  const auto plan = locked({}, "tolerate = [\"dns\"]");
  const auto verdict = decide(plan, report_for(plan), {hit_on(plan, "held_connection", Depth::dns)},
                              {.lock = BeforeLock()});
  EXPECT_EQ(verdict.grade, Grade::fail);
}

TEST(Lock, SendsNoneOfTheRunsTokensBeforeIt) {
  const auto plan = locked({"dns", "https", "cname", "redirect", "tcp-ports"});
  auto before = to_json(plan.before_lock);
  for (const auto& attempt : plan.held()->attempts) {
    const auto& held = std::get<HeldConnection>(attempt);
    before += held.url + held.server_name + held.keep_alive_name;
  }
  EXPECT_EQ(plan.before_lock.size(), 5U);
  for (const auto& check : plan.checks) {
    for (const auto hop : {0x0000, 0x8000})
      EXPECT_THAT(
          before,
          Not(HasSubstr(token_of(static_cast<std::uint16_t>(check.number | hop)).substr(1))));
  }
}

TEST(Lock, TakesNoLookUpOfItsServersNameForAHeldConnection) {
  const auto plan = locked();
  const auto number = static_cast<std::uint16_t>(plan.held()->number | sent_before_lock);
  EXPECT_EQ(before_lock_of(plan, {{number, SweepProtocol::udp}}).value().held, Words());
}

}  // namespace
}  // namespace canary::test
