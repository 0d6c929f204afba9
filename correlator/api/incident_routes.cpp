#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/model/policy/names.hpp"
#include "correlator/api/call.hpp"
#include "correlator/api/listing.hpp"
#include "correlator/runs/environments.hpp"

namespace canary {
namespace {

Json require_incident(Transaction& transaction, const std::string& subject) {
  const auto id = parse_integer(subject);
  auto incident = id ? transaction.run("show_incident", {*id}) : Json();
  if (incident.is_null()) {
    throw Refusal(404, "There is no incident '" + printable(subject, 80) +
                           "'.\n`canary incident list` shows their ids.");
  }
  return incident;
}

HttpResponse list(Call& call) {
  call.allow_parameters({"environment", "all", "since", "until", "after", "limit"});
  const auto limit = page_size(call, 500);
  const auto [since, until] = period_of(call);
  const auto environment = call.text_parameter("environment");
  auto transaction = call.services.store.begin();
  if (environment) find_environment(transaction, *environment);
  auto incidents =
      transaction.run("list_incidents", {environment, call.flag_parameter("all"), since, until,
                                         call.number_parameter("after", 0), limit + 1});
  return json_response(page_of(std::move(incidents), limit, "incidents", "id"));
}

HttpResponse show(Call& call) {
  auto transaction = call.services.store.begin();
  return json_response(require_incident(transaction, call.subject));
}

// A leak that joins while someone writes a note must not be silenced unseen.
void require_as_seen(const Json& incident, const Json& seen) {
  const bool has_runs = seen.contains("runs") && seen.at("runs").is_number_integer();
  if (!seen.is_object() || seen.size() != seen.count("depth") + (has_runs ? 1 : 0)) {
    throw Refusal(422,
                  "'seen' is not an object with an incident's `depth` or `runs`.\n"
                  "Copy those from the incident, or leave it out.");
  }
  for (const auto& [name, value] : seen.items()) {
    if (incident.at(name) == value) continue;
    throw Refusal(412, "The incident " + incident.at("id").dump() +
                           (name == "depth" ? " has got deeper" : " has had more runs") +
                           " since you saw it.\nLook at it again first.");
  }
}

HttpResponse attend_to(Call& call, const char* query) {
  const auto body = call.request.body.empty() ? Json::object() : call.body({"note", "seen"});
  const auto given = text_member(body, "note");
  const std::string note(trim(given));
  if (!is_note(note)) throw Refusal(422, "That cannot be a note.\n" + std::string(note_rule));
  auto transaction = call.services.store.begin();
  transaction.run("lock_incidents");
  const auto before = require_incident(transaction, call.subject);
  if (const auto& resolved = before.at("resolved"); !resolved.is_null()) {
    throw Refusal(409, "The incident " + before.at("id").dump() + " was resolved with the key '" +
                           resolved.at("by").get<std::string>() + "' at " +
                           resolved.at("at").get<std::string>() +
                           ".\nIf the fault comes back, it opens a new one.");
  }
  require_as_seen(before, body.value("seen", Json::object()));
  transaction.run(query, {before.at("id").get<std::int64_t>(), call.key.name, note});
  const auto after = require_incident(transaction, call.subject);
  transaction.commit();
  return json_response(after);
}

HttpResponse acknowledge(Call& call) { return attend_to(call, "acknowledge_incident"); }

HttpResponse resolve(Call& call) { return attend_to(call, "resolve_incident"); }

}  // namespace

Routes incident_routes() {
  return {{"GET", "/v1/incidents", {Role::read}, list},
          {"GET", "/v1/incidents/*", {Role::read}, show},
          {"POST", "/v1/incidents/*/ack", {}, acknowledge},
          {"POST", "/v1/incidents/*/resolve", {}, resolve}};
}

}  // namespace canary
