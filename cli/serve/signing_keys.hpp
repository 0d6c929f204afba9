#pragma once

#include "cli/serve/config.hpp"

// Loads the keys that sign and verify evidence and policies. A key that cannot be used stops the
// server with a SettingError. For the main thread, before the correlator starts.
namespace canary {

// Gives `config.correlator` its keys. With none configured, signing.key is made in the data
// directory at the first start. Its public half is written there as signing.pub.
void load_signing_keys(Config& config);

}  // namespace canary
