#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/evidence/token_key.hpp"
#include "common/model/plan/planning.hpp"
#include "common/model/verdict/run_state.hpp"
#include "correlator/runs/environments.hpp"

// Opens and loads runs. Each function runs on the transaction's thread, and throws a Refusal for
// what the caller got wrong.
namespace canary {

// The zone of that name; the first if `name` is empty.
const AnnouncedZone& choose_zone(const Announcement& fleet, const std::string& name);

// The request's plan, with its zone, its policy and its checks.
Plan plan_for(RunRequest request, const Announcement& fleet, const Policy& policy,
              const TokenSource& tokens);

// The id sorts after every run's, even if the clock has been set back since.
RunId next_run_id(Transaction& transaction);

// Refuses a key that has too many runs open in the environment.
Plan open_run(Transaction& transaction, TokenKey key, const Announcement& fleet,
              const RunRequest& request, std::int64_t opened_by, PolicySigners signers);

// With no `opened_at`, it opens now.
void store_run(Transaction& transaction, const Plan& plan, std::optional<std::int64_t> opened_by,
               std::optional<Time> opened_at);

// For a run that exists. Of a damaged one it gives what can be read.
RunState load_run(Transaction& transaction, const std::string& run);

// A run as the API and a bundle show it.
struct RunDocument {
  RunState state;
  std::optional<std::vector<std::int64_t>> incidents;  // a `run` key is not shown these

  void fields(JsonFields& json) {
    state.fields(json);
    json.if_set("incidents", incidents);
  }
};

std::vector<std::int64_t> incidents_of_run(Transaction& transaction, const std::string& run);

// What is known of a run, which may still be open.
struct RunActivity {
  Plan plan;
  std::optional<Report> report;
  std::vector<Hit> hits;
  std::vector<Hit> late_hits;
  std::optional<Grade> first_verdict;
  bool first_had_leak = false;
  Time lasted_to;
  bool has_launcher = false;
  std::vector<Cause> causes;  // of its latest verdict

  void fields(JsonFields& json) {
    json.required("plan", plan);
    json.required("hits", hits);
    json.required("late_hits", late_hits);
    json.required("lasted_to", lasted_to);
    CANARY_MEMBERS(json, report, first_verdict, first_had_leak, has_launcher, causes);
  }
};

// The waivers that had expired by `lasted_to` are marked. Of a damaged run it gives what can be
// read.
RunActivity load_activity(Transaction& transaction, const std::string& run);

// What has got out of a run that has no verdict yet.
std::vector<OpenLeak> leaks_so_far(Transaction& transaction, const std::string& run);

// The ids of the plan's checks, by the number in their tokens.
std::map<std::string, std::string> ids_by_number(const Plan& plan);

// For a control of the run's check with that number.
std::string control_token(TokenKey& key, const RunId& run, std::uint16_t number);

}  // namespace canary
