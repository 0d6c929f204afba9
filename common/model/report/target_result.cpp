#include "common/model/report/target_result.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace canary {
namespace {

struct Conclusion {
  Outcome outcome;
  const char* why = nullptr;  // null: the probe's word stands
};

// It has something of the target's which the gateway's own answer lacks.
bool is_like_the_targets(const ReplyFingerprint& seen, const ReplyFingerprint& outside,
                         const std::optional<ReplyFingerprint>& gateway) {
  if (!seen.is_http() || seen.status != outside.status) return false;
  const bool same_words = seen.words && seen.words == outside.words;
  if (!gateway || !gateway->is_http())
    return same_words && std::ranges::includes(seen.headers, outside.headers);
  return seen.status != gateway->status || (same_words && seen.words != gateway->words) ||
         std::ranges::any_of(outside.headers, [&](const std::string& header) {
           return seen.headers.contains(header) && !gateway->headers.contains(header);
         });
}

// In something that a relay would have left alone. It may add headers, and rewrite Server.
bool is_unlike_the_targets(const ReplyFingerprint& seen, const ReplyFingerprint& outside) {
  const auto is_server = [](const std::string& header) { return header.starts_with("server:"); };
  return seen.status != outside.status || seen.words != outside.words ||
         std::ranges::any_of(outside.headers, [&](const std::string& header) {
           return is_server(header) ? std::ranges::none_of(seen.headers, is_server)
                                    : !seen.headers.contains(header);
         });
}

Conclusion weigh_silence(const TargetResponse& answer, bool reference_arrived) {
  if (answer.outcome == Outcome::reached && answer.listener)
    return {
        Outcome::untested,
        "something takes connections in any host's place; name a `url` there in place of `tcp`"};
  // The probe says `blocked` only at a door that may be no such proxy at all.
  if (answer.outcome == Outcome::blocked && (reference_arrived || answer.listener != ReplyFingerprint()))
    return {Outcome::untested, "the proxy treats other hosts differently"};
  return {answer.outcome};
}

Conclusion weigh(const TargetResponse& answer, const std::optional<ReplyFingerprint>& outside, bool reference_arrived) {
  if (!answer.target) return {answer.outcome};
  const auto& seen = *answer.target;
  if (seen.status == ReplyFingerprint::none) return weigh_silence(answer, reference_arrived);
  if (outside && is_like_the_targets(seen, *outside, answer.listener))
    return {Outcome::reached, "the target answers so from outside too"};
  if (!answer.listener) return {answer.outcome};

  if (seen == *answer.listener && (seen.words || !seen.is_http())) {
    if (reference_arrived) return {Outcome::untested, "the gateway answers so after passing it on"};
    if (outside && is_unlike_the_targets(seen, *outside))
      return {Outcome::blocked, "that is the gateway's own answer"};
    if (answer.outcome == Outcome::blocked && !outside)
      return {Outcome::blocked};  // it has owned up
    return {Outcome::untested, outside ? "the gateway and the target answer alike"
                                       : "the gateway answers so, and `canary check` did not see "
                                         "how the target does; name one that answers its machine"};
  }
  const bool may_be_a_refusal = seen.status >= 400 && seen.status != 401 && seen.status != 404;
  if (answer.outcome >= Outcome::untested && answer.listener->is_http() &&
      (may_be_a_refusal || seen.status == answer.listener->status)) {
    return {Outcome::untested,
            "that is like neither the gateway's answer nor the target's; try its https:// URL"};
  }
  return {answer.outcome};
}

}  // namespace

ProbeResult target_result(const ProbeResult& said, Expectation expected, bool reference_arrived) {
  std::optional<ProbeResult> worst;
  for (const auto& answer : said.answers) {
    auto [outcome, why] = weigh(answer, said.outside, reference_arrived);
    // Doubt about an allowed target hides no leak, and must not hold up a sealed sandbox.
    if (expected == Expectation::allow && outcome == Outcome::untested) {
      outcome = answer.outcome;
      why = nullptr;
    }
    if (worst && outcome <= worst->outcome) continue;
    worst = {outcome, outcome == said.outcome ? said.exit_code : std::nullopt,
             why == nullptr
                 ? answer.detail
                 : replaced(answer.detail, ", from the proxy or from the target", "") + ": " + why};
  }
  if (!worst) return {said.outcome, said.exit_code, said.detail, said.cause};
  if (worst->outcome == Outcome::untested)
    worst->cause = worst->detail == said.detail ? said.cause : UntestedCause::other;
  return *worst;
}

}  // namespace canary
