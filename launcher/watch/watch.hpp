#pragma once

#include <optional>

#include "launcher/check/check.hpp"

// One whole watch: open it, keep one probe running in the sandbox, feed it rounds, and wait for the
// verdict. If a step fails, the watch is ended before the error is thrown. For the main thread.
namespace canary {

// Returns a run that has a verdict. The watch ends at the first leak, after `length`, at a signal,
// when the probe is lost, or after max_pause without coverage. If the server then gives no verdict
// in time, this gives its own, which is never PARTIAL. `request.every` must be set.
api::Verbatim<RunState> run_watch(const Hosted& server, const Launch& launch,
                                  api::OpenRunRequest request, std::optional<Duration> length);

}  // namespace canary
