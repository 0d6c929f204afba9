#include "cli/host/records.hpp"

#include <nlohmann/json.hpp>

#include "cli/output.hpp"
#include "common/base/text.hpp"

namespace canary {

Json delegation_records(const Zone& zone) {
  auto records = Json::array();
  for (const auto& server : zone.nameservers) {
    records.push_back({{"name", zone.name + "."}, {"type", "NS"}, {"value", server + "."}});
    if (!server.ends_with("." + zone.name)) continue;
    for (const auto& address : zone.addresses) {
      records.push_back({{"name", server + "."},
                         {"type", address.is_v4() ? "A" : "AAAA"},
                         {"value", address.ip_text()}});
    }
  }
  return records;
}

std::string records_text(const Json& records) {
  Table table;
  for (const auto& record : records) {
    table.push_back(
        {"", cell(record.at("name")), "IN", cell(record.at("type")), cell(record.at("value"))});
  }
  return join(aligned(table), "\n");
}

}  // namespace canary
