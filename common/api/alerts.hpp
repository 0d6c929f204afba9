#pragma once

#include "common/api/protocol.hpp"

// The replies of the routes under /v1/alerts. Plain values, safe on any thread.
namespace canary::api {

struct ListedAlert {
  std::optional<std::string> failure;  // why a webhook has not taken it
  CANARY_FIELDS(failure)
};

// GET /v1/alerts.
struct AlertList {
  std::vector<Verbatim<ListedAlert>> alerts;
  CANARY_FIELDS(alerts)
};

struct WebhookResult {
  std::string webhook;
  bool delivered = false;
  std::optional<std::string> failure;
  CANARY_FIELDS(webhook, delivered, failure)
};

// The reply to POST /v1/alerts/test.
struct AlertTestReply {
  std::vector<WebhookResult> webhooks;
  CANARY_FIELDS(webhooks)
};

}  // namespace canary::api
