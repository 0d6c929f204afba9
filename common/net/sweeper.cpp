#include "common/net/sweeper.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include <algorithm>
#include <system_error>

#include "common/base/bytes.hpp"
#include "common/net/refusal.hpp"
#include "common/net/socket.hpp"
#include "common/net/sweep_parts.hpp"

namespace canary {
namespace sweeping {
namespace {

constexpr Duration datagram_spacing = 80us;
// A datagram gets no second try from the kernel, and the first may wait for ARP.
constexpr int rounds = 2;
constexpr auto between_rounds = 20ms;

ssize_t send_to(const Descriptor& socket, const Address& peer, std::string_view bytes, int flags) {
  sockaddr_storage storage{};
  const auto size = peer.to_socket_address(storage);
  return sendto(socket.get(), bytes.data(), bytes.size(), flags | MSG_NOSIGNAL,
                reinterpret_cast<sockaddr*>(&storage), size);
}

SweepResult send_datagrams(const Descriptor& socket, std::vector<Shot> shots,
                           const std::stop_token& stop) {
  const timeval timeout{.tv_sec = 1};
  setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
  SweepResult result;
  Pace pace(datagram_spacing);
  for (int round = 0; round < rounds && (round == 0 || result.reach != Reach::refused); ++round) {
    if (round > 0) std::this_thread::sleep_for(between_rounds);
    for (const auto& [peer, payload] : shots) {
      if (stop.stop_requested()) return {Reach::not_tried, "it was stopped"};
      if (const auto wait = pace.until_next(); wait > 1ms) std::this_thread::sleep_for(wait);
      if (send_to(socket, peer, payload, 0) < 0) {
        note_error(result, errno, peer);
        continue;
      }
      note(result, Reach::sent, "sent, with no reply");
      pace.count();
    }
    std::ranges::reverse(shots);  // a full queue on the way drops the end of a burst
  }
  return result;
}

std::string echo_request(bool v4, std::string_view payload) {
  auto message = std::string{v4 ? '\x08' : '\x80', 0, 0, 0, 0, 0, 0, 1}.append(payload);
  if (message.size() % 2 != 0) message += '\0';
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < message.size(); at += 2) sum += to_number(message.substr(at, 2));
  std::string checksum;
  put_number(checksum, 0xffff - sum % 0xffff, 2);
  return message.replace(2, 2, checksum);
}

SweepResult send_echo(const Shot& shot, const std::stop_token& stop) {
  const int protocol = shot.peer.is_v4() ? int{IPPROTO_ICMP} : int{IPPROTO_ICMPV6};
  Descriptor socket(::socket(shot.peer.family(), SOCK_DGRAM | SOCK_CLOEXEC, protocol));
  const int error = errno;
  if (!socket) socket = Descriptor(::socket(shot.peer.family(), SOCK_RAW | SOCK_CLOEXEC, protocol));
  if (socket)
    return send_datagrams(socket, {{shot.peer, echo_request(shot.peer.is_v4(), shot.payload)}},
                          stop);
  SweepResult result;
  note_error(result, error, shot.peer);
  return result;
}

SweepResult send_without_answer(SweepProtocol carrier, const std::vector<Shot>& shots,
                                const std::stop_token& stop) {
  if (carrier == SweepProtocol::echo) return send_echo(shots.front(), stop);
  SweepResult result;
  if (carrier == SweepProtocol::udp) {
    const Descriptor socket(::socket(shots.front().peer.family(), SOCK_DGRAM | SOCK_CLOEXEC, 0));
    if (socket) return send_datagrams(socket, shots, stop);
    note_error(result, errno, shots.front().peer);
    return result;
  }
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) std::this_thread::sleep_for(between_rounds);
    const int error = send_lone_syn(shots.front());
    if (error == EOPNOTSUPP) return {Reach::unsupported, "this kernel puts no data in a SYN"};
    if (error != 0) {
      note_error(result, error, shots.front().peer);
      break;
    }
    note(result, Reach::sent, "sent, with no reply");
  }
  return result;
}

}  // namespace

void note(SweepResult& result, Reach reach, std::string detail) {
  if (reach >= result.reach) result = {reach, std::move(detail)};
}

void note_error(SweepResult& result, int error, const Address& peer) {
  if (result.reach >= Reach::not_tried) return;
  const auto detail = std::generic_category().message(error);
  if (is_refusal(error, peer)) return note(result, Reach::refused, detail);
  result = {Reach::not_tried, detail, error};
}

int send_lone_syn(const Shot& shot) {
  const Descriptor socket(
      ::socket(shot.peer.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return errno;
  const int on = 1;
  if (setsockopt(socket.get(), IPPROTO_TCP, TCP_FASTOPEN_NO_COOKIE, &on, sizeof on) != 0)
    return EOPNOTSUPP;
  if (send_to(socket, shot.peer, shot.payload, MSG_FASTOPEN) > 0) return 0;
  return errno == EINPROGRESS ? EOPNOTSUPP : errno;  // the SYN left without it
}

}  // namespace sweeping

SweepResult send_sweep(const Sweep& sweep, const SweepOptions& options) {
  using namespace sweeping;
  const auto address = Address::parse_ip(sweep.address);
  std::vector<Shot> shots;
  for (const auto& [shape, ports, payload] : sweep.payloads) {
    if (!address) break;
    if (sweep.protocol == SweepProtocol::echo) shots.push_back({*address, payload});
    for (const auto port : ports.ports()) shots.push_back({address->with_port(port), payload});
  }
  if (!shots.empty() && sweep.protocol == SweepProtocol::tcp)
    return connect_to_each(shots, sweep.receipt, options);
  auto result = shots.empty() ? SweepResult{Reach::not_tried, "the plan has no address or no port"}
                              : send_without_answer(sweep.protocol, shots, options.stop);
  options.on_all_started();
  return result;
}

std::size_t raise_socket_limit() {
  constexpr rlim_t spare = 48;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 16384));
  setrlimit(RLIMIT_NOFILE, &files);
  return std::max(files.rlim_cur, spare + 1) - spare;
}

}  // namespace canary
