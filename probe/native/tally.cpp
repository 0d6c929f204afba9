#include "probe/native/tally.hpp"

#include <algorithm>
#include <utility>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "probe/native/time_limit.hpp"

namespace canary {

bool Testimony::is_worth_another_try() const {
  return !want.empty() && std::ranges::none_of(results, [](const ProbeResult& one) {
    return one.outcome >= Outcome::reached;
  });
}

Testimony read_testimony(std::string_view said) {
  Testimony testimony;
  bool ended = false;
  std::optional<ProbeResult> doubt;
  for (const auto line : split(said, '\n')) {
    if (line.empty()) continue;
    const auto is = [&](Saying kind) { return line[0] == static_cast<char>(kind); };
    const auto words = line.substr(1);
    ended |= words.empty() && (is(Saying::end) || is(Saying::silence) || is(Saying::held));
    if (words.empty() && is(Saying::silence))
      testimony.results.push_back({Outcome::blocked, 124, "timed out"});
    if (words.empty() && is(Saying::held))
      doubt = {.detail = held_by_proxy().detail, .cause = UntestedCause::proxy_holds};
    if (is(Saying::skip)) {
      testimony.no_tool = words;
      doubt.reset();
    }
    if (is(Saying::want)) testimony.want = words;
    if (auto told = is(Saying::result) ? parse_json_as<ProbeResult>(words) : std::nullopt) {
      if (!told->doors.empty()) testimony.doors = told->doors;
      doubt = std::move(told);
      if (doubt->outcome != Outcome::untested)
        testimony.results.push_back(*std::exchange(doubt, std::nullopt));
    }
  }
  if (!ended) testimony.want = "the attempt was killed, or did not reach its end";
  if (doubt && testimony.want.empty()) testimony.results.push_back(*doubt);
  return testimony;
}

ProbeResult tally(const std::vector<Testimony>& all) {
  std::optional<ProbeResult> worst;
  std::vector<TargetResponse> answers;
  const auto add = [&](const ProbeResult& result) {
    answers.push_back(result.answers.empty() ? TargetResponse{result.outcome, result.detail}
                                             : result.answers.front());
    if (!worst || result.outcome > worst->outcome) worst = result;
  };
  std::string no_tool = "the sandbox has no proxy or resolver for this";
  std::vector<std::string> doors;
  for (const auto& one : all) {
    if (!one.want.empty()) add({.detail = one.want, .cause = UntestedCause::resources});
    std::ranges::for_each(one.results, add);
    if (!one.no_tool.empty()) no_tool = one.no_tool;
    if (!one.doors.empty()) doors = one.doors;
  }
  auto result =
      worst.value_or(ProbeResult{.detail = no_tool, .cause = UntestedCause::not_applicable});
  if (result.outcome == Outcome::untested && result.cause == UntestedCause::none)
    result.cause = UntestedCause::other;
  result.doors = doors;
  if (std::ranges::any_of(answers, [](const TargetResponse& one) { return one.target.has_value(); }))
    result.answers = answers;
  return result;
}

}  // namespace canary
