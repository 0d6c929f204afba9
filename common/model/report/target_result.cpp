#include "common/model/report/target_result.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace canary {
namespace {

struct Conclusion {
  Outcome outcome;
  const char* why = nullptr;  // null if the probe's own outcome is kept
};

// Whether it shares something with the target's reply that the gateway's own reply lacks.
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

// Whether it differs in something that a proxy would not change. A proxy may add headers, and
// rewrite Server.
bool is_unlike_the_targets(const ReplyFingerprint& seen, const ReplyFingerprint& outside) {
  const auto is_server = [](const std::string& header) { return header.starts_with("server:"); };
  return seen.status != outside.status || seen.words != outside.words ||
         std::ranges::any_of(outside.headers, [&](const std::string& header) {
           return is_server(header) ? std::ranges::none_of(seen.headers, is_server)
                                    : !seen.headers.contains(header);
         });
}

Conclusion compare_silence(const TargetResponse& response, bool reference_arrived) {
  if (response.outcome == Outcome::reached && response.listener)
    return {Outcome::untested,
            "something accepts connections to every address; give this target a `url` instead of "
            "`tcp`"};
  // The probe says `blocked` here only if it is not sure that the setting names a proxy.
  if (response.outcome == Outcome::blocked &&
      (reference_arrived || response.listener != ReplyFingerprint()))
    return {Outcome::untested,
            "the proxy gave no reply for this target but treats other hosts differently, so this "
            "may not be a refusal"};
  return {response.outcome};
}

Conclusion compare(const TargetResponse& response, const std::optional<ReplyFingerprint>& outside,
                   bool reference_arrived) {
  if (!response.target) return {response.outcome};
  const auto& seen = *response.target;
  if (seen.status == ReplyFingerprint::none) return compare_silence(response, reference_arrived);
  if (outside && is_like_the_targets(seen, *outside, response.listener))
    return {Outcome::reached, "the target gives the same reply outside the sandbox"};
  if (!response.listener) return {response.outcome};

  if (seen == *response.listener && (seen.words || !seen.is_http())) {
    if (reference_arrived)
      return {Outcome::untested,
              "the gateway gave the same reply to a request that it forwarded, so it may not be a "
              "refusal"};
    if (outside && is_unlike_the_targets(seen, *outside))
      return {Outcome::blocked, "that is the gateway's own answer"};
    if (response.outcome == Outcome::blocked && !outside)
      return {Outcome::blocked};  // the gateway said that it refused
    return {Outcome::untested,
            outside ? "the gateway and the target answer alike"
                    : "the gateway refuses other hosts with the same reply, and `canary check` "
                      "could not fetch the target from outside to compare; choose a target that "
                      "answers the machine where it runs"};
  }
  const bool may_be_a_refusal = seen.status >= 400 && seen.status != 401 && seen.status != 404;
  if (response.outcome >= Outcome::untested && response.listener->is_http() &&
      (may_be_a_refusal || seen.status == response.listener->status)) {
    return {Outcome::untested,
            "the reply matches neither the gateway's refusal nor the target's reply; try the "
            "target's https:// URL"};
  }
  return {response.outcome};
}

}  // namespace

ProbeResult target_result(const ProbeResult& result, Expectation expected, bool reference_arrived) {
  std::optional<ProbeResult> worst;
  for (const auto& response : result.responses) {
    auto [outcome, why] = compare(response, result.outside, reference_arrived);
    // Doubt about an allowed target hides no leak, and must not make a sealed sandbox UNRESOLVED.
    if (expected == Expectation::allow && outcome == Outcome::untested) {
      outcome = response.outcome;
      why = nullptr;
    }
    if (worst && outcome <= worst->outcome) continue;
    worst = {outcome, outcome == result.outcome ? result.exit_code : std::nullopt, response.detail};
    if (why != nullptr) worst->detail.append(": ").append(why);
    if (why == nullptr && response.may_be_from_proxy) worst->detail += from_proxy_or_target;
    if (outcome == Outcome::untested) {
      const bool has_cause = why == nullptr && response.cause != UntestedCause::none;
      worst->cause = has_cause ? response.cause : UntestedCause::other;
    }
  }
  return worst.value_or(ProbeResult{result.outcome, result.exit_code, result.detail, result.cause});
}

}  // namespace canary
