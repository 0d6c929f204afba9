#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/evidence/announcement.hpp"
#include "common/model/verdict/verdict.hpp"
#include "correlator/store/store.hpp"

// The alerts that wait in the database for their webhooks. An alert is raised in the transaction
// that stores its cause. It leaves the outbox when its webhook accepts it, or else is counted in an
// alert of the type `summary`, so none is lost silently. It runs on the transaction's thread.
namespace canary {

// Why an alert was not sent.
enum class UnsentCause : std::uint8_t { overflow, refused, damaged, removed };
constexpr auto unsent_cause_names =
    std::to_array<std::string_view>({"overflow", "refused", "damaged", "removed"});
constexpr const auto& names_of(UnsentCause /*any*/) { return unsent_cause_names; }

// A count of like alerts. They are about at most one of an environment, a node and an endpoint.
struct UnsentAlerts {
  std::string type;
  UnsentCause cause = UnsentCause::overflow;
  std::int64_t count = 0;
  std::string first;  // when they were raised, in RFC 3339
  std::string last;
  std::string environment;
  std::string node;
  std::optional<RawJson> endpoint;

  void fields(JsonFields& json);
};

// The `data` of a webhook's body; docs/operating.md describes it.
struct AlertData {
  std::optional<std::string> environment;
  std::optional<std::string> run;
  std::string summary;
  std::optional<std::string> node;
  std::optional<RawJson> endpoint;
  std::optional<std::map<std::string, std::string>> labels;
  std::optional<std::vector<std::int64_t>> incidents;
  std::vector<Cause> causes;
  std::vector<std::string> sandboxes;
  std::map<std::string, PortSet> open_ports;  // by check
  std::vector<UnsentAlerts> unsent;           // in a summary
  std::string link;                           // added when it is posted

  void fields(JsonFields& json);
};

// Queues it for each webhook, unless one with that `key` was raised or its environment is archived.
// Returns whether it did.
bool raise_alert(Transaction& transaction, const std::optional<std::string>& key,
                 const std::string& type, const AlertData& data);

// Takes those alerts out of the outbox of a webhook that the caller has locked, for its next
// summary.
void sum_up(Transaction& transaction, const std::string& webhook,
            const std::vector<std::int64_t>& alerts, UnsentCause cause);

// Sums up what is beyond a webhook's bound and what waits for a removed one, and raises the
// summaries that are due. Returns whether it raised any.
bool trim_outbox(Store& store);

// The sentences of a summary. Pure.
std::string summary_of(const std::vector<UnsentAlerts>& unsent);

}  // namespace canary
