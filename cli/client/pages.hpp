#pragma once

#include <nlohmann/json.hpp>

#include "cli/client/client.hpp"

namespace canary {

// "&NAME=VALUE", or nothing if there is no value: an earlier release refuses a name that it lacks.
inline std::string filter(const std::string& name, const std::string& value) {
  return value.empty() ? "" : "&" + name + "=" + url_escape(value);
}

struct Listed {
  Json rows = Json::array();
  bool has_more = false;
};

// The first `wanted` rows of the list at /v1/NAME.
inline Listed fetch_list(Client& client, const std::string& name, const std::string& filters,
                         long wanted) {
  Listed listed{.has_more = true};
  for (std::string after; listed.has_more && std::ssize(listed.rows) < wanted;) {
    const auto limit = std::to_string(wanted - std::ssize(listed.rows));
    const auto page =
        client.get("/v1/" + name + "?limit=" + limit + filter("after", after) + filters);
    listed.rows.insert(listed.rows.end(), page.at(name).begin(), page.at(name).end());
    listed.has_more = !page.at("next").is_null();
    if (listed.has_more) after = page.at("next");
  }
  return listed;
}

}  // namespace canary
