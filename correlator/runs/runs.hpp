#pragma once

#include <string>
#include <vector>

#include "correlator/runs/checks.hpp"
#include "correlator/runs/environments.hpp"
#include "evidence/token_key.hpp"

namespace canary {

// Opening runs. Each function throws a Refusal for what the caller got wrong.

struct RunRequest {
  Plan plan;                      // the caller's settings
  std::vector<std::string> only;  // these checks alone, each required
  bool external = false;
  // Left out, these two are the default or the policy's minimum, whichever is longer.
  std::optional<double> timeout;
  std::optional<double> settle;
};

// The zone of that name; the first if `name` is empty.
const AnnouncedZone& choose_zone(const Announcement& fleet, const std::string& name);

// The request's plan, with its zone, its policy and its checks.
Plan make_plan(const RunRequest& request, const Announcement& fleet, const Policy& policy,
               const TokenSource& tokens);

Plan open_run(Transaction& transaction, TokenKey key, const Announcement& fleet,
              const RunRequest& request, std::int64_t opened_by);

// With no `opened_at`, it opens now.
void store_run(Transaction& transaction, const Plan& plan, std::optional<std::int64_t> opened_by,
               std::optional<Time> opened_at);

// The ids of the plan's checks, by the number in their tokens.
Json check_ids_of(const Plan& plan);

}  // namespace canary
