#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "correlator/alerts/alerts.hpp"
#include "correlator/audit/retention.hpp"
#include "correlator/coverage/control_delivery.hpp"
#include "correlator/coverage/fleet.hpp"

namespace canary {

struct CorrelatorSettings {
  std::string database_url;
  unsigned database_connections = 16;
  std::filesystem::path data_directory;
  std::optional<std::string> own_node;  // if this process is a listener too
  FleetSettings fleet;
  ControlRoute route;
  Duration hold_down = 15min;
  Retention retention;
  AlertSettings alerts;
  std::optional<SigningKey> signing_key;  // set before the start
  std::vector<PublicKey> trusted_keys;    // whose links an audit accepts, its own among them
  std::vector<PublicKey> policy_signers;  // if there are any, one must sign each new policy
};

}  // namespace canary
