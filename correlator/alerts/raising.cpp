#include "correlator/alerts/raising.hpp"

#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

namespace canary {

bool raise_alert(Transaction& transaction, const std::optional<std::string>& key,
                 const std::string& type, const Json& data) {
  if (transaction.run("raise_alert", {key, type, dump_json(data)}).is_null()) return false;
  spdlog::warn("alert: {}", data.at("summary").get<std::string>());
  return true;
}

}  // namespace canary
