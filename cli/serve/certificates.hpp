#pragma once

#include "cli/serve/config.hpp"
#include "common/net/tls.hpp"

namespace canary {

// Each is the configured certificate, or else a fresh wildcard from the data directory's private
// authority, which is made at the first start and then kept. They throw with a remedy.
TlsIdentity sink_identity(const Config& config);
TlsIdentity api_identity(const Config& config);

}  // namespace canary
