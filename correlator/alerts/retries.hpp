#pragma once

#include <chrono>

#include "correlator/alerts/webhook.hpp"

// Decides when a webhook and an alert are tried again after a post. Pure, and safe on any thread.
namespace canary {

// How long a webhook is to get no post.
struct WebhookPause {
  std::chrono::seconds whole{};
  std::chrono::seconds for_new_alert{};  // one that is raised meanwhile gets a try after this

  bool operator==(const WebhookPause&) const = default;
};

// `failures` are those of the webhook in a row, before this post.
WebhookPause pause_after(const Webhook& webhook, const Delivery& delivery, int failures);

// What is known of an alert whose post has just failed.
struct Tries {
  int attempts = 0;                 // with this one
  int refusals = 0;                 // without this one
  bool others_got_through = false;  // since the attempt before
  bool holds_up_others = false;     // a later alert has the same subject
  bool is_summary = false;
  CANARY_FIELDS(attempts, refusals, others_got_through, holds_up_others, is_summary)
};

struct Retry {
  std::chrono::seconds after{};
  bool is_refusal = false;  // the failure was that alert's own, and not an outage
  bool gives_up = false;    // if so, a summary tells of it

  bool operator==(const Retry&) const = default;
};

Retry retry_after(const Delivery& delivery, const Tries& tries);

}  // namespace canary
