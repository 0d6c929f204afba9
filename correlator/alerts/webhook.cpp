#include "correlator/alerts/webhook.hpp"

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "common/base/time.hpp"
#include "common/base/url.hpp"
#include "common/evidence/token.hpp"
#include "common/net/http_client.hpp"

namespace canary {
namespace {

constexpr std::size_t max_summary_bytes = 2000;
// Slack refuses a message whose section has more characters.
constexpr std::size_t max_slack_section = 3000;

std::string slack_escaped(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    out += letter == '&'   ? "&amp;"
           : letter == '<' ? "&lt;"
           : letter == '>' ? "&gt;"
                           : std::string(1, letter);
  }
  return out;
}

struct SlackSection {
  std::string format;
  std::string text;

  void fields(JsonFields& json) {
    json.computed("type", std::string("section"));
    json.object("text", [&](JsonFields& inner) {
      inner("type", format);
      inner("text", text);
    });
  }
};

struct SlackMessage {
  std::string text;
  bool mrkdwn = false;
  bool unfurl_links = false;
  bool unfurl_media = false;
  std::vector<SlackSection> blocks;
  CANARY_FIELDS(text, mrkdwn, unfurl_links, unfurl_media, blocks)
};

struct WebhookBody {
  std::string type;
  std::string timestamp;
  AlertData data;
  CANARY_FIELDS(type, timestamp, data)
};

// Plain text, in which Slack finds no link and no mention. Only our own link is markup.
SlackMessage slack_message(const AlertData& data) {
  auto summary = slack_escaped(data.summary);
  for (auto limit = data.summary.size() / 2; summary.size() > max_slack_section; limit /= 2)
    summary = slack_escaped(printable(data.summary, limit));
  return {.text = summary,
          .blocks = {{"plain_text", summary},
                     {"mrkdwn", "<" + slack_escaped(data.link) + "|Open in Egress Canary>"}}};
}

}  // namespace

std::string body_for(const Webhook& webhook, const AlertMessage& alert,
                     const std::string& dashboard) {
  auto data = alert.data;
  data.summary = printable(scrub_tokens(data.summary), max_summary_bytes);
  const auto* other_page = data.node || data.endpoint ? "nodes" : "";
  data.link = dashboard + "/#/" + (data.run ? "runs/" + *data.run : other_page);
  return webhook.slack ? to_json(slack_message(data))
                       : to_json(WebhookBody{alert.type, alert.timestamp, data});
}

std::string Webhook::id() const { return to_hex(sha256(url + (slack ? " slack" : " json"))); }

std::string Webhook::name() const {
  const auto origin = origin_of(url).value();
  return bracketed(origin.host) + ":" + std::to_string(origin.port);
}

Delivery post_alert(const Webhook& webhook, const AlertMessage& alert, const std::string& dashboard,
                    int limit_seconds) {
  const auto body = body_for(webhook, alert, dashboard);
  const auto& id = alert.id;
  const auto now = std::to_string(wall_clock().time_since_epoch() / 1s);
  HttpCall call{.method = "POST",
                .url = webhook.url,
                .content_type = "application/json",
                .body = body,
                .timeout = std::chrono::seconds(limit_seconds),
                .headers = {"webhook-id: " + id, "webhook-timestamp: " + now},
                .until = HttpCall::Until::status};
  if (!webhook.secret.empty()) {
    call.headers.push_back("webhook-signature: v1," +
                           to_base64(hmac_sha256(webhook.secret, id + "." + now + "." + body)));
  }
  const auto reply = HttpClient().call(call);
  Delivery delivery{reply.status, reply.retry_after};
  if (reply.status / 100 == 2) return delivery;
  delivery.failure = reply.status == 0 ? printable(reply.error)
                                       : "it answered HTTP " + std::to_string(reply.status);
  if (reply.status == http_gone) delivery.failure += ", so it is gone";
  return delivery;
}

}  // namespace canary
