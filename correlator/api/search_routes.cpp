#include <algorithm>

#include "common/base/text.hpp"
#include "correlator/api/call.hpp"
#include "correlator/runs/environments.hpp"

namespace canary {
namespace {

constexpr std::size_t max_label_filters = 32;
constexpr long long runs_in_a_search = 50;

// GET /v1/search.
struct SearchResults {
  api::RunPage runs;
  std::vector<RawJson> incidents;
  std::vector<RawJson> environments;

  void fields(JsonFields& json) {
    runs.fields(json);
    CANARY_MEMBERS(json, incidents, environments);
  }
};

// Labels may be in any script, so these words are not made printable.
std::string words_in(const std::string& name, std::string_view value) {
  const auto is_control = [](unsigned char byte) { return byte < ' '; };
  if (value.size() > 300 || std::ranges::any_of(value, is_control))
    throw Refusal(400, "'" + name + "' must be at most 300 bytes of plain text.");
  return std::string(value);
}

// As a JSON list, for the query.
std::optional<std::string> labels_parameter(const Call& call) {
  std::vector<std::string> labels;
  for (const auto& [name, value] : call.request.parameters) {
    if (name != "label" || value.empty()) continue;
    if (value.find('=') == std::string::npos || value.starts_with('=')) {
      throw Refusal(400, "The label '" + printable(value, 80) + "' lacks its key or its value.\n" +
                             "Write it as KEY=VALUE.");
    }
    labels.push_back(words_in(name, value));
  }
  if (labels.size() > max_label_filters) throw Refusal(400, "No run has more than 32 labels.");
  return labels.empty() ? std::nullopt : std::optional(to_json(labels));
}

// As a JSON string, for the query.
std::optional<std::string> search_parameter(const Call& call) {
  const auto given = call.request.query.find("q");
  if (given == call.request.query.end() || trim(given->second).empty()) return std::nullopt;
  return to_json(to_lower(words_in("q", trim(given->second))));
}

std::optional<std::string> verdict_parameter(const Call& call) {
  static constexpr std::string_view verdicts[] = {"fail", "unresolved", "partial", "open"};
  auto verdict = call.choice_parameter("verdict", verdicts);
  if (verdict) std::ranges::transform(*verdict, verdict->begin(), ::toupper);
  return verdict;
}

api::RunPage find_runs(Transaction& transaction, const Call& call, long long limit) {
  const auto [since, until] = call.period();
  const auto environment = call.text_parameter("environment");
  if (environment) find_environment(transaction, *environment);
  const auto incident = call.number_parameter("incident", 1);
  if (incident && transaction.get<RawJson>("show_incident", {*incident}).is_null()) {
    throw Refusal(404, "There is no incident " + std::to_string(*incident) +
                           ".\n`canary incident list` shows their ids.");
  }
  auto labels = labels_parameter(call);
  std::optional<std::string> among;
  if (const auto few = labels ? transaction.get<RawJson>("few_runs_labelled", {labels}) : RawJson();
      !few.is_null()) {
    among = few.text;
    labels.reset();
  }
  api::RunPage page{transaction.get<std::vector<api::Verbatim<api::ListedRun>>>(
      "list_runs",
      {environment, call.text_parameter("after"), limit + 1, labels, verdict_parameter(call), since,
       until, incident, search_parameter(call), among})};
  if (std::ssize(page.runs) > limit) {
    page.runs.pop_back();
    page.next = page.runs.back().value.run;
  }
  return page;
}

HttpResponse list_runs(Call& call) {
  call.allow_parameters(
      {"environment", "label", "verdict", "since", "until", "incident", "q", "after", "limit"});
  auto transaction = call.services.store.begin();
  return json_response(find_runs(transaction, call, call.page_size(1000)));
}

HttpResponse search_fleet(Call& call) {
  call.allow_parameters({"q"});
  if (!search_parameter(call))
    throw Refusal(400,
                  "'q' must name what to look for: a label, run, environment, box or address.");
  const auto words = to_lower(printable(trim(call.request.query.at("q"))));
  auto transaction = call.services.store.begin();
  SearchResults found{find_runs(transaction, call, runs_in_a_search),
                      transaction.get<std::vector<RawJson>>("search_incidents", {words})};
  for (auto& [environment, json] : transaction.get<std::vector<api::Verbatim<api::Environment>>>(
           "list_environments", {"", true})) {
    if (to_lower(environment.name).find(words) != std::string::npos)
      found.environments.push_back(std::move(json));
  }
  return json_response(found);
}

}  // namespace

Routes search_routes() {
  return {{"GET", "/v1/runs", {Role::read}, list_runs},
          {"GET", "/v1/search", {Role::read}, search_fleet}};
}

}  // namespace canary
