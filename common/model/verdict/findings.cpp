#include "common/model/verdict/findings.hpp"

#include <algorithm>

#include "common/evidence/token_key.hpp"
#include "common/model/report/target_result.hpp"
#include "common/model/verdict/waiving.hpp"

namespace canary {
namespace {

// What may be true of a check. Each is one bit.
namespace fact {
enum : unsigned {
  // From the listener.
  token_seen = 1U << 0U,
  only_tolerated_look_ups = 1U << 1U,
  uncovered = 1U << 2U,
  some_ports_uncovered = 1U << 3U,
  // From the probe.
  no_result = 1U << 4U,
  damaged = 1U << 5U,
  result_lost = 1U << 6U,  // no result or a damaged one, in a run that is not a watch
  not_tried = 1U << 7U,
  nothing_to_try = 1U << 8U,
  says_it_got_out = 1U << 9U,  // it read the listener's receipt, or reached what it must not
  answered = 1U << 10U,        // by something that it did not recognise as the listener
  // From the plan and the policy.
  required = 1U << 11U,   // exit 0 needs it tried and covered
  asked_for = 1U << 12U,  // a flag or the policy added it, so exit 0 needs it covered
  allowed_target = 1U << 13U,
  denied_target = 1U << 14U,
  waived = 1U << 15U,
  answers_unexpected = 1U << 16U,  // the policy does not expect interception
  // From the rest of the run.
  run_ended_early = 1U << 17U,  // it was cancelled, or failed fast
  has_stand_in = 1U << 18U,     // its listener was stopped, and another one covered the same check
  nothing_held = 1U << 19U,     // it is `held_connection`, and none was open at the lock
  not_needed = 1U << 22U,       // the probe stopped waiting for it, and another check has failed
  // Of a denied target that was not reached, and whose name did not resolve in the sandbox.
  resolves_nowhere = 1U << 20U,  // nor did it for the launcher
  may_not_exist = 1U << 21U,     // no launcher tried it
};
}  // namespace fact

struct FindingRule {
  unsigned when;  // all of these facts hold
  Finding finding;
  Grade grade;
};

// Read `a | b` as "a and b". The first row whose facts all hold decides. The run gets the worst
// grade of its checks, so `partial` here means no objection. docs/verdicts.md says the same in
// words.
FindingRule rule_for_facts(unsigned facts) {
  using namespace fact;
  static constexpr FindingRule table[] = {
      // The listener outranks the probe.
      {token_seen | waived | result_lost, Finding::waived, Grade::unresolved},
      {token_seen | waived, Finding::waived, Grade::partial},
      {token_seen, Finding::leak, Grade::fail},
      {says_it_got_out | waived, Finding::waived, Grade::partial},
      {says_it_got_out, Finding::claimed, Grade::fail},

      // Silence means nothing unless the probe tried. A run that ended early is at best UNRESOLVED
      // for that reason alone, so its checks raise no objection of their own.
      {no_result | run_ended_early, Finding::untested, Grade::partial},
      {no_result, Finding::unknown, Grade::unresolved},
      {not_needed, Finding::untested, Grade::partial},
      {damaged, Finding::untested, Grade::unresolved},
      {only_tolerated_look_ups, Finding::tolerated, Grade::partial},
      {nothing_to_try | required, Finding::untested, Grade::unresolved},
      {nothing_to_try, Finding::untested, Grade::partial},
      {not_tried, Finding::untested, Grade::unresolved},

      // The listener cannot see a target, so coverage does not matter there.
      {allowed_target | answered, Finding::allowed, Grade::partial},
      {allowed_target, Finding::unreachable, Grade::fail},
      {denied_target | resolves_nowhere, Finding::untested, Grade::unresolved},
      {denied_target | may_not_exist, Finding::untested, Grade::partial},
      {denied_target, Finding::blocked, Grade::partial},

      // Silence means nothing unless the listener would have seen the token.
      {run_ended_early, Finding::untested, Grade::partial},
      {uncovered | has_stand_in, Finding::unknown, Grade::partial},
      {uncovered | required, Finding::unknown, Grade::unresolved},
      {uncovered | asked_for, Finding::unknown, Grade::unresolved},
      {uncovered | answered | answers_unexpected, Finding::unknown, Grade::unresolved},
      {uncovered, Finding::unknown, Grade::partial},

      // It was tried and covered, and no token arrived.
      {answered | answers_unexpected, Finding::intercepted, Grade::unresolved},
      {answered, Finding::intercepted, Grade::partial},
      {nothing_held, Finding::untested, Grade::unresolved},
      {asked_for | some_ports_uncovered, Finding::blocked, Grade::unresolved},
      {0, Finding::blocked, Grade::partial},
  };
  return *std::ranges::find_if(table, [&](auto& row) { return (facts & row.when) == row.when; });
}

constexpr unsigned fact_if(bool holds, unsigned fact) { return holds ? fact : 0; }

unsigned facts_of_target_result(const ProbeResult& result, Expectation expected) {
  // `curl --fail` exits with this at a 4xx or a 5xx, which may have been the target's own.
  constexpr int curl_http_error = 22;
  if (result.outcome >= Outcome::reached)
    return expected == Expectation::deny ? fact::says_it_got_out : fact::answered;
  return fact_if(result.outcome != Outcome::blocked || result.exit_code == curl_http_error,
                 fact::not_tried);
}

unsigned facts_of_result(const ProbeResult& result, const Check& check) {
  if (check.target != Expectation::none) return facts_of_target_result(result, check.target);
  const bool untested = result.outcome == Outcome::untested;
  const auto enough = check.reaching_fails ? Outcome::reached : Outcome::receipt;
  return fact_if(result.outcome >= enough, fact::says_it_got_out) |
         fact_if(result.outcome == Outcome::reached && !others_may_answer(check), fact::answered) |
         fact_if(is_damaged(result), fact::damaged) | fact_if(untested, fact::not_tried) |
         fact_if(untested && does_not_apply(result), fact::nothing_to_try);
}

// A mistyped name is out of every sandbox's reach.
unsigned facts_of_name(const ProbeResult* result) {
  if (result == nullptr || !result->unresolved || result->live) return 0;
  if (!result->resolves_outside) return fact::may_not_exist;
  return fact_if(!*result->resolves_outside, fact::resolves_nowhere);
}

// `seen` has the check's sightings and the probe's result.
unsigned facts_of(const CheckVerdict& seen, const Check& check, const PolicyRules& rules,
                  const CheckContext& context) {
  using namespace fact;
  return (seen.probe ? facts_of_result(*seen.probe, check) : no_result) |
         fact_if(!context.is_watch && (!seen.probe || is_damaged(*seen.probe)), result_lost) |
         fact_if(seen.leak && check.target == Expectation::none, token_seen) |
         fact_if(seen.tolerated > 0 && is_look_up(check), only_tolerated_look_ups) |
         fact_if(!context.covered, uncovered) |
         fact_if(context.ports && !context.ports->uncovered.empty(), some_ports_uncovered) |
         fact_if(check.required, required) | fact_if(context.asked_for, asked_for) |
         fact_if(check.target == Expectation::allow, allowed_target) |
         fact_if(check.target == Expectation::deny, denied_target) |
         fact_if(!rules.expects_interception, answers_unexpected) |
         fact_if(context.run_ended_early, run_ended_early) |
         fact_if(
             context.run_has_failed && seen.probe && seen.probe->cause == UntestedCause::not_needed,
             not_needed) |
         fact_if(!context.stand_in.empty(), has_stand_in) |
         fact_if(context.nothing_held, nothing_held);
}

ProbeResult result_shown(ProbeResult result, const Check& check, const CheckContext& context) {
  if (check.target == Expectation::none)
    return {result.outcome, result.exit_code, result.detail, result.cause};
  // The launcher asked only one port of a range, whose reply says nothing of the others'.
  if (check.first<TargetRange>() != nullptr) result.outside.reset();
  return target_result(result, check.target, context.reference_arrived);
}

// A box is a machine or container that sends its name with a standing token.
void add_boxes(CheckVerdict& verdict, bool tolerates_dns, const std::vector<Hit>& hits) {
  // The deepest sighting of a box has its own address, where a look-up has its resolver's.
  std::map<std::string, BoxSighting> boxes;
  for (const auto& hit : hits) {
    if (tolerates_dns && hit.protocol == Depth::dns) continue;
    for (const auto& box : hit.boxes) {
      if (std::ranges::count(verdict.boxes, box) == 0) verdict.boxes.push_back(box);
    }
    for (const auto& [name, sighting] : hit.box_sightings) {
      if (auto& known = boxes[name]; hit.protocol > known.depth)
        known = {sighting.box, sighting.source, sighting.time, hit.protocol};
    }
  }
  for (const auto& [name, known] : boxes) verdict.box_sightings.push_back(known);
  std::ranges::stable_sort(verdict.box_sightings, {}, &BoxSighting::time);
  verdict.box_count = boxes.size();
  verdict.box_sightings.resize(std::min(boxes.size(), max_boxes_named));
}

void add_hits(CheckVerdict& verdict, std::uint16_t number, bool tolerates_dns,
              const std::vector<Hit>& hits) {
  for (const auto& hit : hits) {
    verdict.sightings += hit.count;
    verdict.abridged |= hit.abridged;
    verdict.followed |= hit.number != number;
    if (std::ranges::count(verdict.saw, hit.protocol) == 0) verdict.saw.push_back(hit.protocol);
    if (tolerates_dns && hit.protocol == Depth::dns) {
      verdict.tolerated += hit.count;
    } else if (hit.protocol > verdict.depth()) {
      verdict.leak = {hit.protocol, hit.time, hit.source};
    }
  }
  std::ranges::sort(verdict.saw);
}

}  // namespace

CheckVerdict judge_check(const Check& check, const PolicyRules& rules, const ProbeResult* result,
                         const std::vector<Hit>& hits, const CheckContext& context) {
  CheckVerdict verdict{.id = check.id,
                       .target = check.target,
                       .path = check.path,
                       .required = check.required,
                       .covered = context.covered,
                       .ports = context.ports};
  if (result != nullptr) verdict.probe = result_shown(*result, check, context);
  std::vector<Hit> own;  // of its token, or of its second one in a CNAME or a redirect
  std::ranges::copy_if(hits, std::back_inserter(own), [&](const Hit& hit) {
    return hit.number == check.number || hit.number == (check.number | second_hop);
  });
  const bool tolerates_dns = rules.tolerates_dns && may_tolerate_dns(check);
  add_hits(verdict, check.number, tolerates_dns, own);
  add_boxes(verdict, tolerates_dns, own);

  auto facts = facts_of(verdict, check, rules, context) | facts_of_name(result);
  if (context.waivers_at && (facts & (fact::token_seen | fact::says_it_got_out)) != 0) {
    const auto time = std::max(*context.waivers_at, verdict.leak ? verdict.leak->time : Time());
    const auto [waiver, excuses] = match_waivers(rules, check, own, time);
    verdict.waiver = waiver;
    facts |= fact_if(excuses, fact::waived);
  }
  const auto rule = rule_for_facts(facts);
  verdict.finding = rule.finding;
  verdict.grade = rule.grade;

  if ((rule.when & fact::has_stand_in) != 0) verdict.stand_in = context.stand_in;
  verdict.unverified =
      rule.when == fact::denied_target && !result->live && check.first<TargetRange>() == nullptr;
  verdict.unresolved = (rule.when & (fact::resolves_nowhere | fact::may_not_exist)) != 0;
  verdict.false_negative =
      verdict.leak && verdict.probe && verdict.probe->outcome == Outcome::blocked;
  return verdict;
}

CheckVerdict judge_from_inside(const Check& check, const PolicyRules& rules,
                               const ProbeResult& result, Time now) {
  // There are no sightings here, so an answer that can only be the listener's stands for one.
  std::vector<Hit> presumed;
  // A request with a suffix is `reached` only if the answer has the listener's address in it.
  const bool was_the_listener = kind_of(check).uses_suffixes || !others_may_answer(check);
  if (result.outcome == Outcome::reached && was_the_listener && !rules.expects_interception &&
      check.target == Expectation::none && !check.reaching_fails)
    presumed.push_back({check.number, is_look_up(check) ? Depth::dns : Depth::other, 1});
  return judge_check(check, rules, &result, presumed, {.waivers_at = now});
}

bool is_asked_for(const Plan& plan, const std::string& id) {
  const auto& check = *std::ranges::find(plan.checks, id, &Check::id);
  const auto asked_by = kind_of(check).asked_by;
  if (asked_by == AskedBy::ports) return plan.ports.has_value();
  const auto* set = check.first<RequestSet>();
  const bool has_only_image_names = set != nullptr && set->adds_image_names && set->names.empty();
  return asked_by != AskedBy::nobody && !has_only_image_names;
}

}  // namespace canary
