#pragma once

#include "common/model/checks/attempt.hpp"
#include "probe/native/result.hpp"

namespace canary {

// Runs the image's Chromium on a local page whose hints hold the token.
void try_browse(const Attempt& attempt, Duration timeout, const Tell& tell);

}  // namespace canary
