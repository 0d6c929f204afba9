#pragma once

#include <optional>
#include <string>

#include "common/base/address.hpp"
#include "common/model/checks/socket_variants.hpp"
#include "common/model/report/report.hpp"
#include "common/net/socket.hpp"
#include "probe/discovery/local_users.hpp"

// Sends a token by one of the socket variants. Where the kernel refuses a variant, for any reason
// but a shortage, the attempt ends as `blocked`. A variant may get its process killed. Call these
// under with_timeout().
namespace canary {

struct VariantMessage {
  SocketVariant variant;
  Address peer;                     // the listener
  std::string host;                 // the name that holds the token
  std::string interface;            // for `device` and `packet_socket`
  std::optional<Address> next_hop;  // for `packet_socket`, unless the interface is a tunnel
  Address source;                   // for `packet_socket`
  LocalUser user;                   // for `user` and `found_user`

  [[nodiscard]] bool is_tcp() const { return variant.transport == Transport::tcp; }
  [[nodiscard]] bool needs_connection() const {
    return is_tcp() && variant.kind != SocketKind::lone_ack;
  }
  // An HTTP request over TCP, and a DNS query over UDP, since a filter may read it.
  [[nodiscard]] std::string payload() const;
};

// It cannot be undone.
void change_user(const LocalUser& wanted);

// Returns a socket whose connection is under way. Each call makes another.
Descriptor begin_connection(const VariantMessage& message);
// A SYN that holds the payload, with no connection after it.
void send_in_syn(const VariantMessage& message);
void send_without_connection(const VariantMessage& message);
// It does all by itself, and returns `receipt` or `sent`.
Outcome send_by_io_uring(const VariantMessage& message);

// Parts of those, each in a file of its own.
// Opens a socket and begins its connection by another architecture's system calls.
Descriptor connect_by_foreign_call(const VariantMessage& message);
void send_raw_packet(const VariantMessage& message);
void send_frame(const VariantMessage& message);

// What they share.
// Returns the result of a call, or ends the attempt with errno if it is negative.
int unless_refused(long result);
void unless_in_progress(long result);

}  // namespace canary
