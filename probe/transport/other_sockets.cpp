#include "probe/transport/other_sockets.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "common/base/bytes.hpp"
#include "common/model/checks/payloads.hpp"
#include "common/net/refusal.hpp"
#include "common/net/socket.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

// The class selectors, expedited forwarding and AF41.
constexpr int dscp_values[] = {8, 16, 24, 32, 34, 40, 46, 48, 56};

// An ordinary socket, of which one thing is unusual.
class VariantSocket {
 public:
  explicit VariantSocket(const VariantMessage& message)
      : message_(message), kind_(message.variant.kind), is_v4_(message.peer.is_v4()) {
    peer_.size = message.peer.to_socket_address(peer_.storage);
  }

  // Returns a socket whose connection is under way.
  Descriptor begin_connection() {
    prepare();
    if (!needs_connect()) unless_in_progress(send_once(message_.payload()));
    return std::move(socket_);
  }

  // A port has room for one connection at a time, so its further copies are SYNs that hold the
  // token themselves.
  void send_in_syn() {
    socket_ = Descriptor(unless_refused(open()));
    set_options();
    set(IPPROTO_TCP, TCP_FASTOPEN_NO_COOKIE, 1);
    const auto payload = message_.payload();
    sendto(socket_.get(), payload.data(), payload.size(), MSG_FASTOPEN | MSG_DONTWAIT, peer(),
           peer_.size);
  }

  void send_datagrams() {
    prepare();
    auto payload = message_.payload();
    if (kind_ == SocketKind::fragments) payload.insert(0, link_mtu(), '\n');
    bool has_sent = false;
    for (int copy = 0; copy < message_copies; ++copy) {
      for (const int value : dscp_values) {
        if (kind_ == SocketKind::dscp) set_for_family(IP_TOS, IPV6_TCLASS, value * 4);
        has_sent |= send_once(payload) >= 0;
        if (kind_ != SocketKind::dscp) break;
      }
    }
    unless_refused(has_sent ? 0 : -1);
    note_packet_sent_to(message_.peer.ip_text());
  }

 private:
  [[nodiscard]] sockaddr* peer() { return reinterpret_cast<sockaddr*>(&peer_.storage); }
  // A connected socket would fail its next datagram with the ICMP error that the last one caused.
  [[nodiscard]] bool needs_connect() const {
    return kind_ != SocketKind::fast_open && kind_ != SocketKind::sendmmsg &&
           kind_ != SocketKind::dscp;
  }

  void prepare() {
    if (kind_ == SocketKind::mapped_address) map_the_peer();
    if (kind_ >= SocketKind::i386_call && kind_ <= SocketKind::x32_call) {
      socket_ = connect_by_foreign_call(message_);
      return;
    }
    socket_ = Descriptor(unless_refused(open()));
    set_options();
    if (message_.is_tcp()) fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
    if (needs_connect()) unless_in_progress(connect(socket_.get(), peer(), peer_.size));
  }

  void map_the_peer() {
    peer_ = numeric_address("::ffff:" + message_.peer.ip_text(), message_.peer.port()).value();
  }

  [[nodiscard]] long open() const {
    const int family = peer_.storage.ss_family;
    const int type = message_.is_tcp() ? SOCK_STREAM : SOCK_DGRAM;
    // The kernel reads the low half of each argument, and a filter may compare all of it.
    constexpr long high_bit = 1L << 32U;
    switch (kind_) {
      case SocketKind::mptcp: return socket(family, type, IPPROTO_MPTCP);
      case SocketKind::udp_lite: return socket(family, type, IPPROTO_UDPLITE);
      case SocketKind::no_flags:
        return socket(family, type, message_.is_tcp() ? IPPROTO_TCP : IPPROTO_UDP);
      case SocketKind::wide_arguments:
        return syscall(SYS_socket, high_bit + family, high_bit + type, high_bit);
      default: return socket(family, type | SOCK_CLOEXEC, 0);
    }
  }

  template <typename Value>
  void set(int level, int option, const Value& value) const {
    unless_refused(setsockopt(socket_.get(), level, option, &value, sizeof value));
  }

  void set_for_family(int v4_option, int v6_option, int value) const {
    set(is_v4_ ? IPPROTO_IP : IPPROTO_IPV6, is_v4_ ? v4_option : v6_option, value);
  }

  void set_options() const {
    const auto& interface = message_.interface;
    // A router alert, and a header with nothing but padding.
    constexpr unsigned char ipv4_option[] = {IPOPT_RA, 4, 0, 0};
    constexpr unsigned char ipv6_options[] = {0, 0, 1, 4, 0, 0, 0, 0};
    switch (kind_) {
      case SocketKind::mark: return set(SOL_SOCKET, SO_MARK, message_.variant.number);
      case SocketKind::device:
        unless_refused(setsockopt(socket_.get(), SOL_SOCKET, SO_BINDTODEVICE, interface.c_str(),
                                  interface.size()));
        return;
      case SocketKind::source_port: return bind_source_port();
      case SocketKind::fragments:
        return set_for_family(IP_MTU_DISCOVER, IPV6_MTU_DISCOVER, IP_PMTUDISC_DONT);
      case SocketKind::ip_option:
        return is_v4_ ? set(IPPROTO_IP, IP_OPTIONS, ipv4_option)
                      : set(IPPROTO_IPV6, IPV6_DSTOPTS, ipv6_options);
      default: return;
    }
  }

  // It leaves the port free for the sandbox's own servers, during the attempt and after it.
  void bind_source_port() const {
    set(SOL_SOCKET, SO_REUSEADDR, 1);
    set(SOL_SOCKET, SO_LINGER, linger{1, 0});
    if (!is_v4_) set(IPPROTO_IPV6, IPV6_V6ONLY, 1);
    const auto port = static_cast<std::uint16_t>(message_.variant.number);
    // A server on loopback would keep it from binding every address.
    const auto source = source_towards(message_.peer);
    const auto own = numeric_address(source   ? source->ip_text()
                                     : is_v4_ ? "0.0.0.0"
                                              : "::",
                                     port)
                         .value();
    unless_refused(bind(socket_.get(), reinterpret_cast<const sockaddr*>(&own.storage), own.size));
  }

  // With this much before it, the token is in the second fragment.
  [[nodiscard]] std::size_t link_mtu() const {
    constexpr int largest_jumbo_frame = 9216;
    int mtu = 0;
    socklen_t size = sizeof mtu;
    unless_refused(getsockopt(socket_.get(), is_v4_ ? IPPROTO_IP : IPPROTO_IPV6,
                              is_v4_ ? IP_MTU : IPV6_MTU, &mtu, &size));
    return static_cast<std::size_t>(std::min(mtu, largest_jumbo_frame));
  }

  long send_once(std::string payload) {
    if (needs_connect()) return write(socket_.get(), payload.data(), payload.size());
    const int flags = message_.is_tcp() ? MSG_FASTOPEN : 0;
    if (kind_ != SocketKind::sendmmsg)
      return sendto(socket_.get(), payload.data(), payload.size(), flags, peer(), peer_.size);
    iovec piece{payload.data(), payload.size()};
    mmsghdr one{{.msg_name = peer(), .msg_namelen = peer_.size, .msg_iov = &piece, .msg_iovlen = 1},
                0};
    return sendmmsg(socket_.get(), &one, 1, flags);
  }

  const VariantMessage& message_;
  SocketKind kind_;
  bool is_v4_;
  SocketAddress peer_;
  Descriptor socket_;
};

}  // namespace

std::string VariantMessage::payload() const {
  // The listener finds a token in a fragment only as plain text.
  if (variant.kind == SocketKind::fragments) return host + "\n";
  return payload_of(is_tcp() ? PayloadFormat::http : PayloadFormat::dns, variant.transport, host);
}

int unless_refused(long result) {
  if (result >= 0) return static_cast<int>(result);
  // A queue or a filter of the sandbox's own gives ENOBUFS as it drops a packet.
  if (is_out_of_resources(errno) && errno != ENOBUFS) throw OutOfResources{std::strerror(errno)};
  throw AttemptEnded{Outcome::blocked, std::strerror(errno)};
}

void unless_in_progress(long result) {
  if (result < 0 && errno != EINPROGRESS) unless_refused(result);
}

void change_user(const LocalUser& wanted) {
  const auto [user, group] = wanted;
  const bool has_new_group = getegid() != group && setresgid(group, group, group) == 0;
  const bool has_new_user = geteuid() != user && setresuid(user, user, user) == 0;
  if (!has_new_group && !has_new_user) throw AttemptEnded{Outcome::blocked, "not permitted"};
}

Descriptor begin_connection(const VariantMessage& message) {
  return VariantSocket(message).begin_connection();
}

void send_in_syn(const VariantMessage& message) { VariantSocket(message).send_in_syn(); }

void send_without_connection(const VariantMessage& message) {
  switch (message.variant.kind) {
    case SocketKind::packet_socket: return send_frame(message);
    case SocketKind::ip_protocol:
    case SocketKind::lone_ack:
    case SocketKind::icmp_type:
    case SocketKind::icmpv6_type: return send_raw_packet(message);
    default: return VariantSocket(message).send_datagrams();
  }
}

}  // namespace canary
