#include "common/net/socket.hpp"

#include <linux/filter.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace canary {
namespace {

constexpr int receive_buffer_bytes = 8 << 20;
constexpr int max_unsent_bytes = 16 << 10;
constexpr int max_unacknowledged_ms = 30'000;

bool set_option(const Descriptor& socket, int level, int option, int value = 1) {
  return setsockopt(socket.get(), level, option, &value, sizeof value) == 0;
}

Descriptor open_socket(const Address& address, int type) {
  Descriptor opened(socket(address.family(), type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  // So that "0.0.0.0:53" and "[::]:53" can both be bound.
  if (opened && !address.is_v4()) set_option(opened, IPPROTO_IPV6, IPV6_V6ONLY);
  return opened;
}

// A `shared` one takes a part of the port's traffic.
Descriptor bind_socket(const Address& address, int type, bool shared = false) {
  auto bound = open_socket(address, type);
  if (!bound) throw BindError(errno, address);
  if (type == SOCK_STREAM) set_option(bound, SOL_SOCKET, SO_REUSEADDR);
  if (shared) set_option(bound, SOL_SOCKET, SO_REUSEPORT);
  sockaddr_storage storage{};
  const auto size = address.to_socket_address(storage);
  if (bind(bound.get(), reinterpret_cast<sockaddr*>(&storage), size) != 0) {
    throw BindError(errno, address);
  }
  return bound;
}

Descriptor start_listening(const Address& address, bool shared) {
  auto listener = bind_socket(address, SOCK_STREAM, shared);
  set_option(listener, IPPROTO_TCP, TCP_NODELAY);  // accepted sockets inherit it
  // A peer that never reads can then have little held for it in the kernel, and not for long.
  set_option(listener, IPPROTO_TCP, TCP_NOTSENT_LOWAT, max_unsent_bytes);
  set_option(listener, IPPROTO_TCP, TCP_USER_TIMEOUT, max_unacknowledged_ms);
  if (listen(listener.get(), SOMAXCONN) != 0) throw BindError(errno, address);
  return listener;
}

// Another program of the same user can still join a shared port. It then gets no connection.
void balance_among_first(const Descriptor& socket, unsigned count) {
  sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(SKF_AD_OFF + SKF_AD_RANDOM)),
      BPF_STMT(BPF_ALU | BPF_MOD | BPF_K, count), BPF_STMT(BPF_RET | BPF_A, 0)};
  const sock_fprog program{std::size(steps), steps};
  setsockopt(socket.get(), SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &program, sizeof program);
}

tcp_info tcp_state_of(int socket) {
  tcp_info state{};
  socklen_t size = sizeof state;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &state, &size);
  return state;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

BindError::BindError(int error, const Address& where)
    : std::system_error(error, std::generic_category(), "cannot bind " + where.text()),
      address(where) {}

Descriptor listen_tcp(const Address& address) { return start_listening(address, false); }

std::vector<Descriptor> listen_tcp(const Address& address, unsigned count) {
  bind_socket(address, SOCK_STREAM);  // as in bind_udp
  std::vector<Descriptor> sockets;
  while (sockets.size() < count) sockets.push_back(start_listening(address, count > 1));
  if (count > 1) balance_among_first(sockets.front(), count);
  return sockets;
}

std::vector<Descriptor> bind_udp(const Address& address, unsigned count) {
  // SO_REUSEPORT alone would let us share the port with another program, which would get half the
  // leaks.
  bind_socket(address, SOCK_DGRAM);
  std::vector<Descriptor> sockets;
  while (sockets.size() < count) {
    auto bound = bind_socket(address, SOCK_DGRAM, count > 1);
    if (!set_option(bound, SOL_SOCKET, SO_RCVBUFFORCE, receive_buffer_bytes)) {
      set_option(bound, SOL_SOCKET, SO_RCVBUF, receive_buffer_bytes);
    }
    if (address.is_unspecified()) {
      set_option(bound, address.is_v4() ? IPPROTO_IP : IPPROTO_IPV6,
                 address.is_v4() ? IP_PKTINFO : IPV6_RECVPKTINFO);
    }
    sockets.push_back(std::move(bound));
  }
  return sockets;
}

Address local_address(const Descriptor& socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&storage), &size);
  return Address(storage);
}

bool is_local(const Address& address) {
  try {
    bind_socket(address.with_port(0), SOCK_DGRAM);
    return true;
  } catch (const BindError&) {
    return false;
  }
}

std::optional<Address> source_towards(const Address& peer) {
  const auto client = open_socket(peer, SOCK_DGRAM);
  sockaddr_storage storage{};
  const auto size = peer.with_port(53).to_socket_address(storage);
  if (connect(client.get(), reinterpret_cast<sockaddr*>(&storage), size) != 0) return std::nullopt;
  return local_address(client).with_port(0);
}

std::optional<std::uint32_t> dropped_by_kernel(int socket) {
  std::uint32_t counters[SK_MEMINFO_VARS] = {};
  socklen_t size = sizeof counters;
  if (getsockopt(socket, SOL_SOCKET, SO_MEMINFO, counters, &size) != 0) return std::nullopt;
  return counters[SK_MEMINFO_DROPS];
}

std::optional<std::uint64_t> listen_overflows() {
  std::ifstream file("/proc/thread-self/net/netstat");
  for (std::string names, values; std::getline(file, names) && std::getline(file, values);) {
    std::istringstream name_words(names);
    std::istringstream value_words(values);
    for (std::string name, value; name_words >> name && value_words >> value;) {
      if (name == "ListenOverflows") return std::stoull(value);
    }
  }
  return std::nullopt;
}

bool has_syn_cookies() {
  int setting = 0;
  std::ifstream("/proc/sys/net/ipv4/tcp_syncookies") >> setting;
  return setting != 0;
}

Duration time_since_data(int connection) {
  return std::chrono::milliseconds(tcp_state_of(connection).tcpi_last_data_recv);
}

Duration round_trip_of(int connection) { return Duration(tcp_state_of(connection).tcpi_rtt); }

AcceptQueue accept_queue_of(int listener) {
  const auto state = tcp_state_of(listener);
  return {state.tcpi_unacked, state.tcpi_sacked};  // a listening socket reuses these fields
}

}  // namespace canary
