#pragma once

#include "common/evidence/journal.hpp"
#include "common/net/conversation.hpp"
#include "common/net/udp_server.hpp"
#include "dns-authority/authority.hpp"
#include "dns-authority/rate_limiter.hpp"

// Connects the DNS authority to the UDP and TCP servers. Each message is recorded, malformed or
// not, and is answered only if it was stored. The handlers run on those servers' threads.
namespace canary {

UdpServer::Handler serve_dns_over_udp(const Authority& authority, RateLimiter& limiter,
                                      Journal& journal);
ConversationMaker serve_dns_over_tcp(const Authority& authority, Journal& journal);

// Appends a batch of datagrams with one write. `records` is scratch space.
bool record_datagrams(Journal& journal, RecordKind kind, std::span<const Datagram> batch,
                      std::vector<Record>& records);

}  // namespace canary
