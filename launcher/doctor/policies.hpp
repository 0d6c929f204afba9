#pragma once

#include "launcher/doctor/diagnosis.hpp"

// The part of `canary doctor` that looks at the environments' policies. It blocks, and is for the
// thread that owns the client.
namespace canary {

// A warning for each policy that excuses nothing, because it is not validly signed.
Diagnoses diagnose_policies(Client& client);

}  // namespace canary
