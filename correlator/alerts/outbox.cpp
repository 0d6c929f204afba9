#include "correlator/alerts/outbox.hpp"

#include "common/base/log.hpp"

namespace canary {

void AlertData::fields(JsonFields& json) {
  CANARY_MEMBERS(json, environment, run, summary);
  json.if_set("node", node);
  json.if_set("endpoint", endpoint);
  json.if_set("labels", labels);
  json.if_set("incidents", incidents);
  json.if_set("open_ports", open_ports);
  json.if_set("link", link);
}

bool raise_alert(Transaction& transaction, const std::optional<std::string>& key,
                 const std::string& type, const AlertData& data) {
  if (!transaction.find<std::int64_t>("raise_alert", {key, type, to_json(data)})) return false;
  log_warning("alert: {}", data.summary);
  return true;
}

}  // namespace canary
