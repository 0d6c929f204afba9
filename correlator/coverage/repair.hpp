#pragma once

#include "correlator/store/store.hpp"

// Every verdict reads the streams and the recent gaps, so one such row that cannot be read would
// leave all runs UNRESOLVED. Safe on any thread.
namespace canary {

// Replaces each such row by one that claims no more than its columns show, and logs that.
void repair_coverage_rows(Store& store, Duration hold_down);

}  // namespace canary
