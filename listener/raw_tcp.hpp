#pragma once

#include "http-sink/sink.hpp"

// Serves TCP ports that have no protocol. It records what arrives, and only then sends the receipt.
// It runs on the TCP server's threads.
namespace canary {

class Tap;

// For a configured raw port. `settings` must outlive the result.
ConversationMaker serve_raw_tcp(const SinkSettings& settings, Journal& journal);

// For the ports that no program holds. It ends a connection at its first token, and never
// by closing its own side alone, which would keep the port for a minute.
ConversationMaker serve_free_ports(const SinkSettings& settings, Journal& journal, Tap& tap);

}  // namespace canary
