#include "correlator/alerts/retries.hpp"

#include <algorithm>

#include "common/base/time.hpp"

namespace canary {
namespace {

// Alerts flow again this soon after a webhook is back.
constexpr std::chrono::seconds longest_back_off = 15s;
// Whatever a webhook asks, it is tried this often: no mistake of its own may silence it for good.
constexpr std::chrono::seconds longest_pause = 1h;
constexpr std::chrono::seconds longest_pause_for_new_alert = 1min;
// A few failures in a row may be those alerts' own, which must not hold up the rest.
constexpr int failures_before_back_off = 4;
// With the back-off, these take about one minute and ten.
constexpr int most_refusals = 8;
constexpr int most_attempts = 40;

constexpr int too_many_requests = 429;

bool is_about_the_body(int status) {
  return status == 400 || status == 413 || status == 415 || status == 422;
}

bool is_overloaded(int status) {
  return status == too_many_requests || (status >= 502 && status <= 504);
}

std::chrono::seconds back_off(int doublings) {
  return std::min(std::chrono::seconds(1 << std::clamp(doublings, 0, 8)), longest_back_off);
}

}  // namespace

WebhookPause pause_after(const Webhook& webhook, const Delivery& delivery, int failures) {
  const auto status = delivery.status;
  const WebhookPause none{webhook.spacing(), webhook.spacing()};
  if (status / 100 == 2) return none;
  if (const auto asked = status == http_gone ? longest_pause : delivery.retry_after; asked > 0s)
    return {std::min(asked, longest_pause), std::min(asked, longest_pause_for_new_alert)};
  if (is_overloaded(status)) return {back_off(failures), 1s};
  if (failures < failures_before_back_off) return none;
  return {is_about_the_body(status) ? 1s : back_off(failures - failures_before_back_off), 1s};
}

Retry retry_after(const Delivery& delivery, const Tries& tries) {
  const auto status = delivery.status;
  Retry retry{back_off(tries.attempts - 1)};
  if (status == too_many_requests || status == http_gone || tries.is_summary) return retry;
  retry.is_refusal = is_about_the_body(status) || tries.others_got_through;
  // A webhook that refuses everything is broken, and gets all its alerts once it is fixed.
  const bool is_in_the_way = tries.holds_up_others || tries.others_got_through;
  if (retry.is_refusal && tries.refusals + 1 >= most_refusals) retry.gives_up = is_in_the_way;
  // With nothing else to post, an alert's own failure looks like an outage, unless there is no
  // answer or only a gateway's.
  const bool may_be_its_own = retry.is_refusal || (status != 0 && !is_overloaded(status));
  if (tries.holds_up_others && tries.attempts >= most_attempts && may_be_its_own)
    retry.gives_up = true;
  return retry;
}

}  // namespace canary
