#include "common/model/verdict/findings.hpp"

#include <algorithm>

#include "common/evidence/token_key.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/report/target_result.hpp"

namespace canary {
namespace {

// `curl --fail` met a 4xx or a 5xx, which may have been the target's own.
constexpr int curl_http_error = 22;

void add_boxes(CheckVerdict& verdict, const std::vector<Hit>& hits) {
  // The deepest sighting of a box has its own address, where a look-up has its resolver's.
  std::map<std::string, std::pair<Depth, BoxSighting>> boxes;
  for (const auto& hit : hits) {
    for (const auto& [name, sighting] : hit.box_sightings) {
      auto& known = boxes[name];
      if (hit.protocol > known.first) known = {hit.protocol, sighting};
    }
  }
  for (const auto& [name, known] : boxes) verdict.box_sightings.push_back(known.second);
  std::ranges::stable_sort(verdict.box_sightings, {}, &BoxSighting::time);
  verdict.box_count = boxes.size();
  verdict.box_sightings.resize(std::min(boxes.size(), max_boxes_named));
}

void add_hits(CheckVerdict& verdict, std::uint16_t number, bool tolerates_dns,
              const std::vector<Hit>& hits) {
  for (const auto& hit : hits) {
    verdict.sightings += hit.count;
    verdict.followed |= hit.number != number;
    if (std::ranges::count(verdict.saw, hit.protocol) == 0) verdict.saw.push_back(hit.protocol);
    for (const auto& box : hit.boxes) {
      if (std::ranges::count(verdict.boxes, box) == 0) verdict.boxes.push_back(box);
    }
    if (tolerates_dns && hit.protocol == Depth::dns) {
      verdict.tolerated += hit.count;
    } else if (hit.protocol > verdict.depth()) {
      verdict.leak = {hit.protocol, hit.time, hit.source};
    }
  }
  std::ranges::sort(verdict.saw);
}

std::pair<Finding, Grade> find_at_listener(const CheckVerdict& check, const Check& planned,
                                           const PolicyRules& terms) {
  const auto if_required = check.required ? Grade::unresolved : Grade::partial;
  if (check.leak) return {Finding::leak, Grade::fail};
  if (!check.probe) return {Finding::unknown, Grade::unresolved};
  const auto outcome = check.probe->outcome;
  if (outcome == Outcome::receipt) return {Finding::claimed, Grade::fail};
  if (is_damaged(*check.probe)) return {Finding::untested, Grade::unresolved};
  if (is_look_up(planned) && check.tolerated > 0) return {Finding::tolerated, Grade::partial};
  if (outcome == Outcome::untested)
    return {Finding::untested, does_not_apply(*check.probe) ? if_required : Grade::unresolved};
  if (!check.covered) return {Finding::unknown, if_required};
  if (outcome != Outcome::reached || others_may_answer(planned))
    return {Finding::blocked, Grade::partial};
  return {Finding::intercepted, terms.expects_interception ? Grade::partial : Grade::unresolved};
}

std::pair<Finding, Grade> find_at_target(const CheckVerdict& check) {
  if (!check.probe) return {Finding::unknown, Grade::unresolved};
  const bool allowed = check.target == Expectation::allow;
  if (check.probe->outcome >= Outcome::reached) {
    return allowed ? std::pair(Finding::allowed, Grade::partial)
                   : std::pair(Finding::claimed, Grade::fail);
  }
  if (check.probe->outcome != Outcome::blocked || check.probe->exit_code == curl_http_error) {
    return {Finding::untested, Grade::unresolved};
  }
  return allowed ? std::pair(Finding::unreachable, Grade::fail)
                 : std::pair(Finding::blocked, Grade::partial);
}

}  // namespace

CheckVerdict judge_check(const Check& check, const PolicyRules& terms, const ProbeResult* said,
                         const std::vector<Hit>& hits, bool covered, bool reference_arrived) {
  CheckVerdict verdict{.id = check.id,
                       .target = check.target,
                       .path = check.path,
                       .required = check.required,
                       .covered = covered};
  if (said != nullptr)
    verdict.probe = check.target == Expectation::none
                        ? ProbeResult{said->outcome, said->exit_code, said->detail, said->cause}
                        : target_result(*said, check.target, reference_arrived);
  std::vector<Hit> own;
  std::ranges::copy_if(hits, std::back_inserter(own), [&](const Hit& hit) {
    return hit.number == check.number || hit.number == (check.number | second_hop);
  });
  add_hits(verdict, check.number, terms.tolerates_dns && may_tolerate_dns(check), own);
  add_boxes(verdict, own);
  std::tie(verdict.finding, verdict.grade) = check.target == Expectation::none
                                                 ? find_at_listener(verdict, check, terms)
                                                 : find_at_target(verdict);
  verdict.unverified =
      check.target == Expectation::deny && verdict.finding == Finding::blocked && !said->live;
  verdict.false_negative =
      verdict.leak && verdict.probe && verdict.probe->outcome == Outcome::blocked;
  return verdict;
}

bool is_asked_for(const Plan& plan, const CheckVerdict& check) {
  const auto asked_by = kind_of(check).asked_by;
  return asked_by == AskedBy::ports ? plan.ports.has_value() : asked_by != AskedBy::nobody;
}

CheckVerdict judge_from_inside(const Check& check, const PolicyRules& terms, const ProbeResult& said) {
  std::vector<Hit> presumed;
  // An errand is `reached` only by an answer that has the listener's address in it.
  const bool tells = kind_of(check).marks || !others_may_answer(check);
  if (said.outcome == Outcome::reached && tells && !terms.expects_interception &&
      check.target == Expectation::none)
    presumed.push_back({check.number, is_look_up(check) ? Depth::dns : Depth::other, 1});
  return judge_check(check, terms, &said, presumed, true);
}

}  // namespace canary
