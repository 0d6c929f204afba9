#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/evidence/journal.hpp"
#include "common/net/conversation.hpp"
#include "common/net/request_reader.hpp"
#include "common/net/tls.hpp"

namespace canary {

struct SinkSettings {
  std::vector<std::string> zones;
  RequestLimits limits;
  std::vector<Network> trusted_proxies;
  std::optional<TlsIdentity> identity;  // without one, a ClientHello is recorded and not answered
};

// HTTP and HTTPS, told apart by the first byte and not by the port. `settings` outlive the result.
// Its copies share their rations of handshakes.
ConversationMaker serve_sink(const SinkSettings& settings, Journal& journal);

}  // namespace canary
