#pragma once

#include <functional>
#include <span>

#include "probe/engine/attempt_result.hpp"
#include "probe/transport/other_sockets.hpp"

// Sends several socket variants from one process, side by side. Call it under with_timeout().
namespace canary {

// `on_all_begun` is called once each has been sent or refused. If the process ends before that,
// one of them was killed or held, and the others have not been tried.
void send_variants(std::span<const VariantMessage> messages, const Reporter& report,
                   const std::function<void()>& on_all_begun);

}  // namespace canary
