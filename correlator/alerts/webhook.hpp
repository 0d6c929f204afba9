#pragma once

#include <chrono>
#include <string>

#include "correlator/alerts/outbox.hpp"

// Posts an alert to a webhook, as signed JSON or for Slack. No token is in what it posts. It
// blocks, and is safe on any thread.
namespace canary {

struct Webhook {
  std::string url;
  bool slack = false;
  std::string secret;  // the bytes to sign with; empty: no signature

  // Identifies it in the database.
  [[nodiscard]] std::string id() const;
  // Its host and port, for people. The rest of a URL may be a credential.
  [[nodiscard]] std::string name() const;
  // The least time between two posts. Slack takes one a second.
  [[nodiscard]] std::chrono::seconds spacing() const { return std::chrono::seconds(slack ? 1 : 0); }
};

constexpr int http_gone = 410;

// The result of one post.
struct Delivery {
  int status = 0;  // zero: no reply
  std::chrono::seconds retry_after{};
  std::string failure;  // empty if the alert was taken
};

struct AlertMessage {
  std::string id;  // the same in every try
  std::string type;
  std::string timestamp;
  AlertData data;
};

// `dashboard` is the URL that links start with.
std::string body_for(const Webhook& webhook, const AlertMessage& alert,
                     const std::string& dashboard);

Delivery post_alert(const Webhook& webhook, const AlertMessage& alert, const std::string& dashboard,
                    int limit_seconds);

}  // namespace canary
