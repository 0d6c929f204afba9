#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/evidence/journal.hpp"
#include "common/net/conversation.hpp"
#include "common/net/request_reader.hpp"
#include "common/net/tls.hpp"

// The sink serves HTTP and HTTPS, and tells them apart by the first byte and not by the port. It
// records each ClientHello and request before it answers. It runs on the TCP server's threads.
namespace canary {

struct SinkSettings {
  std::vector<std::string> zones;
  RequestLimits limits;
  std::vector<Network> trusted_proxies;
  std::optional<TlsIdentity> identity;  // without one, a ClientHello is recorded and not answered
};

// `settings` must outlive the result. Copies of the result share their handshake budgets.
ConversationMaker serve_sink(const SinkSettings& settings, Journal& journal);

}  // namespace canary
