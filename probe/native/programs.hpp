#pragma once

#include "common/model/checks/attempt.hpp"
#include "probe/native/result.hpp"

namespace canary {

// Runs the image's own getent, dig, curl, wget, pip, npm or git with the token. Unlike the probe,
// they heed LD_PRELOAD, NSS modules and their own settings, as a workload does.
void try_program(const Attempt& attempt, Duration timeout, const Tell& tell);

}  // namespace canary
