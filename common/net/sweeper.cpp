#include "common/net/sweeper.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/resource.h>

#include <algorithm>
#include <map>
#include <system_error>
#include <thread>

#include "common/base/checksum.hpp"
#include "common/net/refusal.hpp"
#include "common/net/socket.hpp"

namespace canary {
namespace {

constexpr Duration datagram_spacing = 80us;
constexpr auto between_rounds = 20ms;

constexpr Duration connection_spacing = 200us;
// Between bursts the connections that were made get their payloads: a listener closes silent ones.
constexpr int longest_burst = 32;
// A long sweep waits for each port as long as its sockets allow: at best past one repeated SYN.
constexpr Duration longest_wait = 1200ms;
constexpr Duration shortest_wait = 350ms;

using Reach = SweepResult::Reach;

struct Delivery {
  Address peer;
  std::string_view payload;
};

// Spaces out packets. After a stall it catches up by at most 20 ms, so that bursts stay short.
class Pacer {
 public:
  explicit Pacer(Duration spacing) : spacing_(spacing) {}

  [[nodiscard]] Duration until_next() const { return next_ - boot_clock(); }
  void count() { next_ = std::max(next_, boot_clock() - 20ms) + spacing_; }

 private:
  Duration spacing_;
  Duration next_ = boot_clock();
};

ssize_t send_to(const Descriptor& socket, const Address& peer, std::string_view bytes, int flags) {
  sockaddr_storage storage{};
  const auto size = peer.to_socket_address(storage);
  return sendto(socket.get(), bytes.data(), bytes.size(), flags | MSG_NOSIGNAL,
                reinterpret_cast<sockaddr*>(&storage), size);
}

// Keeps the result that shows the most.
void note(SweepResult& result, Reach reach, std::string detail) {
  if (reach >= result.reach) result = {reach, std::move(detail)};
}

// Notes that the port was refused, or else that it was not tried.
void note_error(SweepResult& result, int error, const Address& peer) {
  if (result.reach >= Reach::not_tried) return;
  const auto detail = std::generic_category().message(error);
  if (is_refusal(error, peer)) return note(result, Reach::refused, detail);
  result = {Reach::not_tried, detail, error};
}

// Returns zero if the payload left inside a SYN, and otherwise the errno.
int send_in_syn(const Delivery& delivery) {
  const Descriptor socket(
      ::socket(delivery.peer.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return errno;
  const int on = 1;
  if (setsockopt(socket.get(), IPPROTO_TCP, TCP_FASTOPEN_NO_COOKIE, &on, sizeof on) != 0)
    return EOPNOTSUPP;
  if (send_to(socket, delivery.peer, delivery.payload, MSG_FASTOPEN) > 0) return 0;
  return errno == EINPROGRESS ? EOPNOTSUPP : errno;  // the SYN left without it
}

SweepResult send_datagrams(const Descriptor& socket, std::vector<Delivery> deliveries,
                           const SweepOptions& options) {
  const timeval timeout{.tv_sec = 1};
  setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
  SweepResult result;
  Pacer pacer(datagram_spacing);
  for (int round = 0;
       round < options.datagram_rounds && (round == 0 || result.reach != Reach::refused); ++round) {
    if (round > 0) std::this_thread::sleep_for(between_rounds);
    for (const auto& [peer, payload] : deliveries) {
      if (options.stop.stop_requested()) return {Reach::not_tried, "it was stopped"};
      if (const auto wait = pacer.until_next(); wait > 1ms) std::this_thread::sleep_for(wait);
      if (send_to(socket, peer, payload, 0) < 0) {
        note_error(result, errno, peer);
        continue;
      }
      note(result, Reach::sent, "sent, with no reply");
      pacer.count();
    }
    std::ranges::reverse(deliveries);  // a full queue on the way drops the end of a burst
  }
  return result;
}

std::string echo_request(bool v4, std::string_view payload) {
  const auto message = std::string{v4 ? '\x08' : '\x80', 0, 0, 0, 0, 0, 0, 1}.append(payload);
  return with_checksum(message, 2);
}

SweepResult send_echo(const Delivery& delivery, const SweepOptions& options) {
  const int protocol = delivery.peer.is_v4() ? int{IPPROTO_ICMP} : int{IPPROTO_ICMPV6};
  Descriptor socket(::socket(delivery.peer.family(), SOCK_DGRAM | SOCK_CLOEXEC, protocol));
  const int error = errno;
  if (!socket)
    socket = Descriptor(::socket(delivery.peer.family(), SOCK_RAW | SOCK_CLOEXEC, protocol));
  if (socket)
    return send_datagrams(
        socket, {{delivery.peer, echo_request(delivery.peer.is_v4(), delivery.payload)}}, options);
  SweepResult result;
  note_error(result, error, delivery.peer);
  return result;
}

SweepResult send_without_answer(SweepProtocol protocol, const std::vector<Delivery>& deliveries,
                                const SweepOptions& options) {
  if (protocol == SweepProtocol::echo) return send_echo(deliveries.front(), options);
  SweepResult result;
  if (protocol != SweepProtocol::syn) {
    const int family = deliveries.front().peer.family();
    const Descriptor socket(protocol == SweepProtocol::udp
                                ? ::socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0)
                                : ::socket(family, SOCK_RAW | SOCK_CLOEXEC, control_ip_protocol));
    if (socket) return send_datagrams(socket, deliveries, options);
    note_error(result, errno, deliveries.front().peer);
    return result;
  }
  for (int round = 0; round < options.datagram_rounds; ++round) {
    if (round > 0) std::this_thread::sleep_for(between_rounds);
    const int error = send_in_syn(deliveries.front());
    if (error == EOPNOTSUPP) return {Reach::unsupported, "this kernel puts no data in a SYN"};
    if (error != 0) {
      note_error(result, error, deliveries.front().peer);
      break;
    }
    note(result, Reach::sent, "sent, with no reply");
  }
  return result;
}

// Connects to each port, sends its payload and waits for the receipt, many ports at a time.
class TcpSweep {
 public:
  TcpSweep(const std::vector<Delivery>& deliveries, std::string_view receipt,
           const SweepOptions& options)
      : deliveries_(deliveries), receipt_(receipt), options_(options), wait_(options.timeout) {
    if (deliveries.size() > options.max_sockets ||
        deliveries.size() * connection_spacing > longest_wait) {
      const Duration allowed_by_sockets =
          std::min(options.max_sockets, deliveries.size()) * connection_spacing;
      wait_ = std::clamp(allowed_by_sockets, shortest_wait, longest_wait);
    }
  }

  SweepResult run() {
    if (!events_) return give_up();
    while (next_ < deliveries_.size() || !open_.empty()) {
      if (options_.stop.stop_requested()) return give_up();
      for (int burst = 0; burst < longest_burst && may_begin() && pacer_.until_next() <= 1ms;
           ++burst) {
        begin(next_++);
        if (next_ == deliveries_.size()) options_.on_all_started();
      }
      if (!open_.empty() || may_begin()) read_events();
      const auto is_connected = [](const auto& entry) { return entry.second.sent; };
      if (next_ == count() && is_idle_ &&
          options_.may_stop(std::ranges::any_of(open_, is_connected)))
        break;
    }
    return result_;
  }

 private:
  struct Open {
    Descriptor socket;
    Duration until;
    bool sent = false;
  };

  SweepResult give_up() {
    if (next_ < deliveries_.size()) options_.on_all_started();
    note(result_, Reach::not_tried, "the sweep did not reach its end");
    return result_;
  }

  [[nodiscard]] std::size_t count() const { return deliveries_.size() * options_.tcp_rounds; }

  [[nodiscard]] bool may_begin() const {
    return next_ < count() && open_.size() < options_.max_sockets;
  }

  void begin(std::size_t index) {
    if (answered_[index % deliveries_.size()]) return;
    const auto& delivery = deliveries_[index % deliveries_.size()];
    // Where replies are dropped no connection is made, and only this can get through.
    if (options_.payload_in_syn) send_in_syn(delivery);
    Descriptor socket(
        ::socket(delivery.peer.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    sockaddr_storage peer{};
    const auto size = delivery.peer.to_socket_address(peer);
    epoll_event event{EPOLLOUT, {.u64 = index}};
    if (!socket ||
        (connect(socket.get(), reinterpret_cast<sockaddr*>(&peer), size) != 0 &&
         errno != EINPROGRESS) ||
        epoll_ctl(events_.get(), EPOLL_CTL_ADD, socket.get(), &event) != 0) {
      if (index >= deliveries_.size()) return;
      answered_[index] = true;
      return note_error(result_, errno, delivery.peer);
    }
    open_.emplace(index, Open{std::move(socket), boot_clock() + wait_});
    pacer_.count();
  }

  // A port times out only after all pending events were read, so a busy process misses no answer.
  void read_events() {
    const auto now = boot_clock();
    const Duration wait = may_begin() ? pacer_.until_next() : open_.begin()->second.until - now;
    epoll_event events[256];
    const int ready =
        epoll_wait(events_.get(), events, std::size(events),
                   static_cast<int>(wait <= Duration() ? 0 : std::min<long>(wait / 1ms + 1, 50)));
    for (int i = 0; i < ready; ++i) {
      if (!advance(events[i].data.u64)) open_.erase(events[i].data.u64);
    }
    is_idle_ = ready == 0;
    if (ready < 0 || ready == std::ssize(events)) return;
    while (!open_.empty() && open_.begin()->second.until <= now) open_.erase(open_.begin());
  }

  // Returns false when the connection is finished.
  bool advance(std::size_t index) {
    const auto found = open_.find(index);
    if (found == open_.end()) return false;  // a child that is being spawned still shares it
    auto& [socket, until, sent] = found->second;
    if (sent) {
      char reply[4096];
      const auto size = recv(socket.get(), reply, sizeof reply, 0);
      if (size > 0 && std::string_view(reply, size).starts_with(receipt_)) {
        note(result_, Reach::receipt, "read the receipt");
        // The port's other connections could show no more.
        for (auto copy = index % deliveries_.size(); copy < count(); copy += deliveries_.size())
          open_.erase(copy);
      }
      return false;
    }
    answered_[index % deliveries_.size()] = true;
    const auto& [peer, payload] = deliveries_[index % deliveries_.size()];
    if (send(socket.get(), payload.data(), payload.size(), MSG_NOSIGNAL) < 0) {
      // An ICMP error can wake a socket that is still connecting, and so takes no data.
      note_error(result_, errno == EAGAIN ? ECONNREFUSED : errno, peer);
      return false;
    }
    // A sidecar takes every connection, so that shows nothing.
    note(result_, Reach::sent, "a connection was taken, with no receipt");
    sent = true;
    until = std::max(until, boot_clock() + options_.reply_timeout);
    options_.on_connection();
    epoll_event event{EPOLLIN, {.u64 = index}};
    return epoll_ctl(events_.get(), EPOLL_CTL_MOD, socket.get(), &event) == 0;
  }

  const std::vector<Delivery>& deliveries_;
  std::string_view receipt_;
  const SweepOptions& options_;
  Duration wait_;
  std::vector<bool> answered_ = std::vector<bool>(deliveries_.size());
  bool is_idle_ = false;  // the last wait brought no event
  Descriptor events_{epoll_create1(EPOLL_CLOEXEC)};
  Pacer pacer_{connection_spacing};
  std::size_t next_ = 0;
  std::map<std::size_t, Open> open_;  // by position, so the first is the first to run out of time
  SweepResult result_;
};

}  // namespace

SweepResult send_sweep(const Sweep& sweep, const SweepOptions& options) {
  const auto address = Address::parse_ip(sweep.address);
  std::vector<Delivery> deliveries;
  for (const auto& [format, ports, payload] : sweep.payloads) {
    if (!address) break;
    if (sweep.protocol >= SweepProtocol::echo) deliveries.push_back({*address, payload});
    for (const auto port : ports.ports()) deliveries.push_back({address->with_port(port), payload});
  }
  if (!deliveries.empty() && sweep.protocol == SweepProtocol::tcp)
    return TcpSweep(deliveries, sweep.receipt, options).run();
  auto result = deliveries.empty()
                    ? SweepResult{Reach::not_tried, "the plan has no address or no port"}
                    : send_without_answer(sweep.protocol, deliveries, options);
  options.on_all_started();
  return result;
}

std::size_t raise_socket_limit() {
  constexpr rlim_t kept_for_other_uses = 48;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 16384));
  setrlimit(RLIMIT_NOFILE, &files);
  return std::max(files.rlim_cur, kept_for_other_uses + 1) - kept_for_other_uses;
}

}  // namespace canary
