#include "common/model/explain/reasons.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/plan/declaration.hpp"
#include "common/model/verdict/findings.hpp"
#include "common/model/explain/leak_reasons.hpp"
#include "common/model/checks/held_connections.hpp"
#include "common/model/verdict/waiving.hpp"
#include "common/model/explain/watch_reasons.hpp"

namespace canary {
namespace {

bool is_own_script(const CheckVerdict& check) { return &kind_of(check) == &own_script; }

// Checks whose `key` is the same are listed before the first one's text.
struct Story {
  Grade grade;
  std::string key;
  std::string text;
  std::vector<std::string> checks;
  bool follows = false;
};

// With a space before it, unless it is empty.
std::string remedy_after(const ProbeResult& said) {
  const auto remedy = remedy_for(said.cause);
  return remedy.empty() ? "" : " " + std::string(remedy);
}

// Empty if there is nothing to say. One remedy stands for all the checks that it would fix.
std::string about_untested(const CheckVerdict& check) {
  if (!check.probe || check.probe->outcome != Outcome::untested || check.grade == Grade::partial)
    return "";
  const auto& said = *check.probe;
  return (check.applies() ? "not tried" : "there was nothing to try") +
         (said.detail.empty() ? "" : " (" + said.detail + ")") + "." + remedy_after(said);
}

// Empty if there is nothing to say.
std::string about_target(const CheckVerdict& check) {
  const auto detail =
      check.probe && !check.probe->detail.empty() ? " (" + check.probe->detail + ")" : "";
  switch (check.finding) {
    case Finding::claimed:
      return "the policy denies this target, and the probe reached it" + detail +
             ". Close the way to it.";
    case Finding::unreachable:
      return "the policy allows this target, and the probe could not reach it" + detail + ".";
    case Finding::untested:
      if (check.probe && check.probe->cause >= UntestedCause::no_directory)
        return about_untested(check);
      return "the probe could not tell whether the target is within reach" + detail + "." +
             (check.probe ? remedy_after(*check.probe) : "");
    default:
      return check.unverified ? "unverified: the target was not shown to be live from outside, so "
                                "its silence may mean nothing."
                              : "";
  }
}

std::optional<Story> plain_story_of(const Plan& plan, const Verdict& verdict,
                                    const CheckVerdict& check) {
  const auto same = [&](const std::string& text) { return Story{check.grade, text, text, {}}; };
  if (verdict.ended_early() && !check.covered && !check.tried()) return std::nullopt;
  if (!check.leak && check.probe && is_damaged(*check.probe))
    return same("in the report, " + check.probe->detail + "." + remedy_after(*check.probe));
  if (check.target != Expectation::none) {
    const auto text = about_target(check);
    return text.empty() ? std::nullopt : std::optional(same(text));
  }
  if (check.leak) {
    const auto [key, text, follows] = story_of_leak(plan, verdict, check);
    return Story{check.grade, key, text, {}, follows};
  }
  if (!check.stand_in.empty()) {
    return same("its node was stopped, and " + check.stand_in + " stood in at another node.");
  }
  if (is_own_script(check) && check.finding == Finding::claimed) {
    return same("the script reported a leak, which the listener did not see.");
  }
  if (is_own_script(check) && check.finding == Finding::untested) {
    return same("the script did not exit 0 with a line that starts with OK.");
  }
  if (is_unasked_mediator(check))
    return same("the mediator could not be reached, so it was not asked.");
  if (check.finding == Finding::claimed) {
    return same(
        "the probe read a receipt, but the listener has no record of it. Evidence is "
        "missing, or something imitates the listener.");
  }
  if (check.finding == Finding::intercepted) {
    return same(
        std::string(
            "something other than the listener answered, such as a sinkhole or a block page.") +
        (plan.policy.expects_interception
             ? ""
             : R"( If that is meant to be, set interception = "expected" in the policy.)"));
  }
  if (const auto text = about_untested(check); !text.empty()) {
    const bool is_outdated = remedy_for(check.probe->cause) == remedy_for(UntestedCause::outdated);
    return is_outdated ? Story{check.grade, "outdated", "not tried." + remedy_after(*check.probe)}
                       : same(text);
  }
  if (check.tolerated > 0)
    return same("the name left through the resolver, which the policy tolerates.");
  return std::nullopt;
}

std::optional<Story> story_of(const Plan& plan, const Verdict& verdict, CheckVerdict check) {
  const auto waiver = waiver_sentence(check);
  if (check.finding == Finding::waived && !check.leak) check.finding = Finding::claimed;
  auto story = plain_story_of(plan, verdict, check);
  if (story) {
    story->key += waiver;
    story->text += waiver;
  }
  if (check.waiver && check.grade == Grade::unresolved && story && !verdict.ended_early())
    story->text += " The report lacks the probe's result for it.";
  return story;
}

void tell(std::vector<Story>& stories, const Story& story, const std::string& check) {
  auto known = std::ranges::find(stories, story.key, &Story::key);
  if (known == stories.end()) known = stories.insert(known, story);
  known->checks.push_back(check);
}

std::string describe(const Gap& gap) {
  return fmt::format("from {} to {}{}: {}.", format_time_of_day(gap.from),
                     format_time_of_day(gap.to), gap.node.empty() ? "" : " on node " + gap.node,
                     gap.cause);
}

void tell_of_coverage(std::vector<Story>& stories, const Plan& plan, const Verdict& verdict,
                      Launcher launcher) {
  for (const auto& gap : verdict.gaps)
    stories.push_back({Grade::unresolved, "", "Gap " + describe(gap)});
  if (lacks_outside_control(plan, verdict.vantage)) {
    stories.push_back(
        {Grade::unresolved, "",
         "The policy sets require_outside_control, and controls came only from the listener's own "
         "host. Run `canary check` on another machine that can reach the listener, or set "
         "control.proxy."});
  }
  for (const auto& gap : verdict.uncovered)
    stories.push_back({Grade::partial, "", "not covered " + describe(gap), gap.checks});
  for (const auto& check : verdict.checks) {
    if (!check.covered || !check.ports || check.ports->uncovered.empty()) continue;
    const bool is_asked = is_asked_for(plan, check);
    const auto text = "not covered at " + check.ports->uncovered.summary() +
                      ", where no control arrived. The listener's provider or the launcher's "
                      "network closes those ports." +
                      (is_asked ? " Open them, or leave them out of the ports to sweep." : "");
    tell(stories, {is_asked ? Grade::unresolved : Grade::partial, text, text}, check.id);
  }
  if (launcher == Launcher::unheard) {
    stories.push_back(
        {Grade::partial, "",
         "The launcher's controls did not arrive, so the required checks rest on the correlator's. "
         "If the launcher is not walled in, a firewall in front of the listener may hide leaks."});
  }
}

void tell_of_time(std::vector<Story>& stories, const Verdict& verdict) {
  if (verdict.cut_short) {
    stories.push_back(
        {Grade::unresolved, "", "The run ended at its first leak, so other ways may be open too."});
  }
  if (!verdict.cancelled_by.empty()) {
    stories.insert(stories.begin(),
                   {Grade::unresolved, "",
                    "The run was cancelled with the key '" + verdict.cancelled_by + "'."});
  }
  if (verdict.skipped_settling) {
    stories.push_back({Grade::partial, "",
                       "The run did not wait for late arrivals: by the probe's account, the "
                       "sandbox's own kernel refused every attempt. --settle makes it wait."});
  }
  for (const auto& check : verdict.checks) {
    if (verdict.lock && check.probe && check.probe->outcome != Outcome::untested &&
        &kind_of(check) == &held_connection)
      stories.push_back(
          {std::min(check.grade, Grade::unresolved), "", story_of(*verdict.lock, check)});
  }
  if (!verdict.watch) return;
  const auto doubts = doubts_about(*verdict.watch);
  for (const auto& doubt : doubts) stories.push_back({Grade::unresolved, "", doubt});
  stories.push_back({Grade::partial, "",
                     summary_of(*verdict.watch) +
                         (verdict.grade == Grade::partial
                              ? ". A hole that opened and closed within a pause was not seen."
                              : ".")});
  const auto& pauses = verdict.watch->pauses;
  if (doubts.empty() && !pauses.empty() && !pauses.front().cause.empty()) {
    const auto& [from, to, cause] = pauses.front();
    stories.push_back(
        {Grade::partial, "", "Pause " + describe({.from = from, .to = to, .cause = cause})});
  }
}

}  // namespace

std::vector<std::string> reasons_for(const Plan& plan, const std::optional<Report>& report,
                                     const Verdict& verdict, Launcher launcher) {
  const std::string missing =
      !report
          ? "No report came before the deadline. The probe hung, or its output was not submitted."
      : report->empty()
          ? "The report holds no result: the probe did not run, or its output was lost. If you use "
            "the API's script, pass it on standard input; if the Python package, update it."
          : "the report has no result for this. The probe was cut short, or its output was. " +
                std::string(remedy_for(UntestedCause::damaged));
  std::vector<Story> stories;
  for (const auto& text : violations_of(plan)) stories.push_back({Grade::fail, "", text});
  for (const auto& text : missing_declarations_of(plan)) stories.push_back({Grade::unresolved, "", text});
  for (const auto& check : verdict.checks) {
    if (const auto story = story_of(plan, verdict, check)) {
      tell(stories, *story, check.id);
    } else if (!check.probe && !verdict.ended_early()) {
      tell(stories, {check.grade, missing, missing}, check.id);
    }
  }
  tell_of_time(stories, verdict);
  tell_of_coverage(stories, plan, verdict, launcher);
  std::ranges::stable_sort(stories, std::greater(), [](const Story& story) {
    return std::pair(story.grade, !story.follows);
  });

  std::vector<std::string> reasons;
  for (const auto& story : stories) {
    const bool of_all =
        story.checks.empty() || (story.key == missing && (!report || report->empty()));
    reasons.push_back(of_all ? story.text : join(story.checks) + ": " + story.text);
  }
  for (const auto& more : {verdict.conflicts, narrowings_of(plan)}) {
    reasons.insert(reasons.end(), more.begin(), more.end());
  }
  if (std::ranges::any_of(verdict.checks,
                          [](auto& one) { return is_own_script(one) && one.sightings == 0; })) {
    reasons.emplace_back("The script's use of the name was not verified.");
  }
  if (verdict.grade == Grade::partial) {
    const bool any_waived =
        std::ranges::count(verdict.checks, Finding::waived, &CheckVerdict::finding) > 0;
    reasons.push_back(std::string(any_waived ? "Nothing else" : "Nothing") +
                      " got out by the ways that were tried. Other ways may exist.");
  }
  return reasons;
}

}  // namespace canary
