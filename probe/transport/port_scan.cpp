#include "probe/transport/port_scan.hpp"

#include <sys/epoll.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <optional>

#include "common/net/socket.hpp"
#include "common/net/sweeper.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/engine/waits.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

// A faster scan could fill the host's table of connections. The first few go at once.
constexpr Duration scan_spacing = 100us;
constexpr Duration scan_head_start = 100ms;
constexpr int scan_burst = 64;
constexpr Duration past_one_repeated_syn = 1200ms;

// How often each port is tried. A long scan has no time for more than the kernel's second SYN.
std::size_t copies_for(std::size_t ports, std::size_t max_sockets) {
  const std::size_t most = ports <= 16 ? message_copies : ports <= 1024 ? 2 : 1;
  return std::clamp<std::size_t>(max_sockets / std::max<std::size_t>(ports, 1), 1,
                                 std::min<std::size_t>(most, connection_copies()));
}

class PortScan {
 public:
  PortScan(std::span<const std::string> addresses, std::span<const std::uint16_t> ports,
           Duration timeout, const OnOpenPort& on_open)
      : addresses_(addresses),
        ports_(ports),
        on_open_(on_open),
        wait_(answered_.size() > max_sockets_ ? std::min(timeout, past_one_repeated_syn)
                                              : timeout) {}

  void run() {
    if (!events_) end_with_errno(errno);
    while (next_ < answered_.size() || !pending_.empty()) {
      for (int i = 0; i < scan_burst && has_room() && until_next() <= Duration(); ++i) {
        begin(next_++);
        if (next_ % answered_.size() == 0) next_start_ = boot_clock() + copy_spacing;
      }
      if (has_room() || !pending_.empty()) read_events();
      if (silence_.may_stop(Awaited::packet) && next_ == count() && is_idle_) break;
    }
    while (!pending_.empty()) end(pending_.begin());
    if (failure_) throw AttemptEnded(*failure_);
  }

 private:
  struct Pending {
    Descriptor socket;
    Duration until;
  };

  [[nodiscard]] std::size_t count() const { return answered_.size() * copies_; }
  [[nodiscard]] const std::string& address_at(std::size_t index) const {
    return addresses_[index % addresses_.size()];
  }
  [[nodiscard]] std::uint16_t port_at(std::size_t index) const {
    return ports_[index % answered_.size() / addresses_.size()];
  }
  [[nodiscard]] bool has_room() const { return next_ < count() && pending_.size() < max_sockets_; }
  [[nodiscard]] Duration until_next() const { return next_start_ - boot_clock(); }

  void begin(std::size_t index) {
    if (answered_[index % answered_.size()]) return;
    if (index < answered_.size()) silence_.restart();
    const auto peer = numeric_address(address_at(index), port_at(index));
    if (!peer) return;
    Descriptor client(
        socket(peer->storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    // A forked child may keep the socket open, so it must give only one event.
    epoll_event event{EPOLLOUT | EPOLLONESHOT, {.u64 = index}};
    if (!client ||
        (connect(client.get(), reinterpret_cast<const sockaddr*>(&peer->storage), peer->size) !=
             0 &&
         errno != EINPROGRESS) ||
        epoll_ctl(events_.get(), EPOLL_CTL_ADD, client.get(), &event) != 0) {
      if (index >= answered_.size()) return;
      answered_[index] = true;
      return note_failure(errno, index);
    }
    pending_.emplace(index, Pending{std::move(client), boot_clock() + wait_});
    next_start_ = std::max(next_start_, boot_clock() - scan_head_start) + scan_spacing;
  }

  void note_failure(int error, std::size_t index) {
    if (index >= addresses_.size() && error == last_error_) return;
    last_error_ = error;
    try {
      end_with_errno(error, address_at(index));
    } catch (const AttemptEnded& ended) {
      if (ended.outcome == Outcome::untested) failure_ = ended;
    }
  }

  // A port times out only after all events were read, so a busy process misses no answer.
  void read_events() {
    const auto now = boot_clock();
    const auto wait = std::min(has_room() ? until_next() : pending_.begin()->second.until - now,
                               WaitTimer::longest_step);
    epoll_event events[256];
    const int ready = epoll_wait(events_.get(), events, std::size(events),
                                 wait <= Duration() ? 0 : static_cast<int>(wait / 1ms + 1));
    if (ready < 0 && errno != EINTR) throw OutOfResources{"cannot wait for a socket"};
    for (int i = 0; i < ready; ++i) {
      const std::size_t index = events[i].data.u64;
      const auto found = pending_.find(index);
      if (found == pending_.end()) continue;
      const bool is_open = was_accepted(found->second.socket, events[i].events);
      answered_[index % answered_.size()] = true;
      for (auto copy = index % answered_.size(); copy < count(); copy += answered_.size()) {
        if (pending_.contains(copy)) end(pending_.find(copy));
      }
      if (is_open) on_open_(address_at(index), port_at(index));
    }
    is_idle_ = ready == 0;
    if (ready < 0 || ready == std::ssize(events)) return;
    while (!pending_.empty() && pending_.begin()->second.until <= now) end(pending_.begin());
  }

  // A forked child may share the socket, and a server with one thread would wait on it.
  void end(std::map<std::size_t, Pending>::iterator one) {
    shutdown(one->second.socket.get(), SHUT_RDWR);
    pending_.erase(one);
  }

  // A server may reset a connection as soon as it has accepted it.
  static bool was_accepted(const Descriptor& client, std::uint32_t happened) {
    int error = 0;
    socklen_t size = sizeof error;
    return (happened & (EPOLLERR | EPOLLHUP)) == 0 ||
           (getsockopt(client.get(), SOL_SOCKET, SO_ERROR, &error, &size) == 0 &&
            error == ECONNRESET);
  }

  std::span<const std::string> addresses_;
  std::span<const std::uint16_t> ports_;
  const OnOpenPort& on_open_;
  // The rest are for the requests that `on_open` starts.
  std::size_t max_sockets_ = std::max<std::size_t>(raise_socket_limit() * 9 / 10, 1);
  std::vector<bool> answered_ = std::vector<bool>(addresses_.size() * ports_.size());
  std::size_t copies_ = copies_for(answered_.size(), max_sockets_);
  Duration wait_;
  WaitTimer silence_;
  bool is_idle_ = false;  // the last wait brought no event
  Descriptor events_{epoll_create1(EPOLL_CLOEXEC)};
  Duration next_start_{};
  std::size_t next_ = 0;
  std::map<std::size_t, Pending> pending_;  // by position, so the first is the first to time out
  int last_error_ = 0;
  std::optional<AttemptEnded> failure_;
};

}  // namespace

void scan_ports(std::span<const std::string> addresses, std::span<const std::uint16_t> ports,
                Duration timeout, const OnOpenPort& on_open) {
  PortScan(addresses, ports, timeout, on_open).run();
}

}  // namespace canary
