#pragma once

#include <string>
#include <vector>

#include "common/evidence/token_key.hpp"
#include "common/model/plan/planning.hpp"
#include "common/model/verdict/run_state.hpp"
#include "correlator/runs/environments.hpp"

namespace canary {

// Opening and loading runs. Each function throws a Refusal for what the caller got wrong.

// The zone of that name; the first if `name` is empty.
const AnnouncedZone& choose_zone(const Announcement& fleet, const std::string& name);

// The request's plan, with its zone, its policy and its checks.
Plan plan_for(RunRequest request, const Announcement& fleet, const Policy& policy,
              const TokenSource& tokens);

// It sorts after every run's, even if the clock has been set back since.
RunId next_run_id(Transaction& transaction);

Plan open_run(Transaction& transaction, TokenKey key, const Announcement& fleet,
              const RunRequest& request, std::int64_t opened_by);

// With no `opened_at`, it opens now.
void store_run(Transaction& transaction, const Plan& plan, std::optional<std::int64_t> opened_by,
               std::optional<Time> opened_at);

// For a run that exists.
RunState load_run(Transaction& transaction, const std::string& run);

// The ids of the plan's checks, by the number in their tokens.
Json ids_by_number(const Plan& plan);

// For a control of the run's check with that number.
std::string control_token(TokenKey& key, const RunId& run, std::uint16_t number);

}  // namespace canary
