#pragma once

#include "correlator/alerts/alerts.hpp"
#include "evidence/settings_file.hpp"

namespace canary {

// The [[webhook]] tables.
std::vector<Webhook> read_webhooks(const Setting& tables);

}  // namespace canary
