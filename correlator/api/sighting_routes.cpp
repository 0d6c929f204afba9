#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/base/address.hpp"
#include "common/base/text.hpp"
#include "common/model/csv.hpp"
#include "common/model/verdict.hpp"
#include "correlator/api/call.hpp"
#include "correlator/api/run_access.hpp"
#include "correlator/coverage/interval.hpp"
#include "correlator/refusal.hpp"
#include "correlator/runs/environments.hpp"

namespace canary {
namespace {

std::optional<std::string> source_parameter(const Call& call) {
  const auto text = call.text_parameter("source");
  if (!text) return std::nullopt;
  const auto network = Network::parse(*text);
  if (!network)
    throw Refusal(
        400, "'source' is not an address or a network.\nWrite it like 192.0.2.7 or 192.0.2.0/24.");
  return network->base.ip_text() + "/" + std::to_string(network->bits);
}

HttpResponse list(Call& call) {
  static constexpr std::string_view orders[] = {"oldest", "newest"};
  static constexpr std::string_view formats[] = {"json", "csv"};
  call.allow_parameters({"run", "environment", "attributed", "protocol", "source", "since", "until",
                         "order", "after", "limit", "raw", "format"});
  const bool raw = call.flag_parameter("raw");
  const bool newest = call.choice_parameter("order", orders) == "newest";
  const auto limit =
      std::min(call.number_parameter("limit", 1).value_or(1000), raw ? 200LL : 5000LL);
  const auto after = call.number_parameter("after", 0);
  const auto since = call.time_parameter("since");
  const auto until = call.time_parameter("until");
  const auto environment = call.text_parameter("environment");
  auto run = call.text_parameter("run");
  std::optional<bool> attributed;
  if (call.text_parameter("attributed")) attributed = call.flag_parameter("attributed");

  auto transaction = call.services.store.begin();
  if (run) run = require_run(transaction, call.key, *run);
  if (environment) find_environment(transaction, *environment);
  const auto horizon = transaction.run("sighting_horizon").get<long long>();
  auto first = after && !newest ? std::min(*after, horizon) + 1 : 1;
  auto last = after && newest ? std::min(*after - 1, horizon) : horizon;
  if (since || until) {
    const auto span =
        transaction.run("ids_between", {since.value_or(far_past), until.value_or(far_future)});
    first = std::max(first, span.at(0).get<long long>());
    last = std::min(last, span.at(1).get<long long>());
  }
  auto sightings = transaction.run(
      "list_sightings", {first, last, run, environment, limit + 1, raw, newest, attributed,
                         call.choice_parameter("protocol", std::span(depth_names).subspan(1)),
                         source_parameter(call), since, until});
  const auto page_end = std::find_if(
      sightings.begin(), sightings.begin() + std::min<long long>(std::ssize(sightings), limit),
      [&](const Json& sighting) { return raw && sighting.at("raw").is_null(); });
  const bool more = page_end != sightings.end();
  sightings.erase(page_end, sightings.end());
  if (call.choice_parameter("format", formats) == "csv") {
    return {.content_type = "text/csv", .body = std::string(csv_header) + csv_rows(sightings)};
  }
  if (!raw) {
    for (auto& sighting : sightings) sighting.erase("raw");
  }
  const auto next = more ? Json(sightings.back().at("id").dump()) : Json();
  const Json end = std::to_string(newest ? horizon : std::max(horizon, after.value_or(0)));
  Json page{{"sightings", sightings}, {"next", next}, {"cursor", more && !newest ? next : end}};
  if (run) page["left_out"] = transaction.run("sightings_left_out", {*run});
  return json_response(page);
}

HttpResponse unattributed(Call& call) {
  return json_response(call.services.store.run("unattributed_summary"));
}

}  // namespace

Routes sighting_routes() {
  return {{"GET", "/v1/sightings", {Role::read}, list},
          {"GET", "/v1/unattributed", {Role::read}, unattributed}};
}

}  // namespace canary
