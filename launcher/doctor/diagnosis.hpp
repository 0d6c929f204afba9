#pragma once

#include <array>
#include <string>
#include <vector>

#include "launcher/client/client.hpp"

// The parts of `canary doctor` that go through the API, and so work from any machine. A problem in
// the set-up is a returned value; an ApiError means that the server could not be asked. They block
// for a few seconds, and are for the thread that owns the client.
namespace canary {

enum class Health : std::uint8_t { ok, skipped, warning, failed };
constexpr std::array<std::string_view, 4> health_names = {"ok", "skipped", "warning", "failed"};
constexpr const auto& names_of(Health /*unused*/) { return health_names; }

struct Diagnosis {
  std::string check;
  Health status = Health::ok;
  std::string detail;
  std::string remedy;

  void fields(JsonFields& json) {
    CANARY_MEMBERS(json, check, status, detail);
    json.or_null("remedy", remedy);
  }
};

using Diagnoses = std::vector<Diagnosis>;

// For an error whose message has the cause on its first line and the remedy on its last.
Diagnosis failure_from(const std::string& check, const std::exception& error);

// Round trips, nodes and clocks, as the correlator sees them.
Diagnoses diagnose_fleet(Client& client);

// Sends a default run's controls from this machine, and reports which of them arrive. With
// `asks_own_resolver`, it also asks this machine's resolver for each zone.
Diagnoses diagnose_outside_controls(Client& client, bool asks_own_resolver);

// Whether this machine's resolver knows the zone. It needs no parent zone, so it suits .test too.
Diagnosis diagnose_with_own_resolver(const std::string& zone);

// `subject` names the certificate.
Diagnosis diagnose_expiry(const std::string& subject, Time expiry);

}  // namespace canary
