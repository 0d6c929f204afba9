#include <sys/epoll.h>

#include <algorithm>
#include <map>

#include "common/net/socket.hpp"
#include "common/net/sweep_parts.hpp"

namespace canary::sweeping {
namespace {

constexpr Duration connection_spacing = 200us;
// Between bursts the connections that were made get their payloads: a listener closes silent ones.
constexpr int longest_burst = 32;
// A long sweep waits for each port as long as its sockets allow: at best past one repeated SYN.
constexpr Duration longest_wait = 1200ms;
constexpr Duration shortest_wait = 350ms;

class Connections {
 public:
  Connections(const std::vector<Shot>& shots, std::string_view receipt, const SweepOptions& options)
      : shots_(shots), receipt_(receipt), options_(options), wait_(options.timeout) {
    if (shots.size() > options.max_sockets || shots.size() * connection_spacing > longest_wait) {
      const Duration affordable = std::min(options.max_sockets, shots.size()) * connection_spacing;
      wait_ = std::clamp(affordable, shortest_wait, longest_wait);
    }
  }

  SweepResult run() {
    if (!events_) return give_up();
    while (next_ < shots_.size() || !open_.empty()) {
      if (options_.stop.stop_requested()) return give_up();
      for (int burst = 0; burst < longest_burst && may_begin() && pace_.until_next() <= 1ms;
           ++burst) {
        begin(next_++);
        if (next_ == shots_.size()) options_.on_all_started();
      }
      if (!open_.empty() || may_begin()) hear();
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
    if (next_ < shots_.size()) options_.on_all_started();
    note(result_, Reach::not_tried, "the sweep did not reach its end");
    return result_;
  }

  [[nodiscard]] bool may_begin() const {
    return next_ < shots_.size() && open_.size() < options_.max_sockets;
  }

  void begin(std::size_t index) {
    const auto& shot = shots_[index];
    // Where replies are dropped no connection is made, and only this can get through.
    if (options_.payload_in_syn) send_lone_syn(shot);
    Descriptor socket(::socket(shot.peer.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    sockaddr_storage peer{};
    const auto size = shot.peer.to_socket_address(peer);
    epoll_event event{EPOLLOUT, {.u64 = index}};
    if (!socket ||
        (connect(socket.get(), reinterpret_cast<sockaddr*>(&peer), size) != 0 &&
         errno != EINPROGRESS) ||
        epoll_ctl(events_.get(), EPOLL_CTL_ADD, socket.get(), &event) != 0) {
      return note_error(result_, errno, shot.peer);
    }
    open_.emplace(index, Open{std::move(socket), boot_clock() + wait_});
    pace_.count();
  }

  // A port is given up only after all that the kernel had to tell was heard, however busy we are.
  void hear() {
    const auto now = boot_clock();
    const Duration rest = may_begin() ? pace_.until_next() : open_.begin()->second.until - now;
    epoll_event events[256];
    const int count =
        epoll_wait(events_.get(), events, std::size(events),
                   static_cast<int>(rest <= Duration() ? 0 : std::min<long>(rest / 1ms + 1, 50)));
    for (int i = 0; i < count; ++i) {
      if (!advance(events[i].data.u64)) open_.erase(events[i].data.u64);
    }
    if (count < 0 || count == std::ssize(events)) return;
    while (!open_.empty() && open_.begin()->second.until <= now) open_.erase(open_.begin());
  }

  // False once nothing more can come of it.
  bool advance(std::size_t index) {
    const auto found = open_.find(index);
    if (found == open_.end()) return false;  // a child that is being spawned still shares it
    auto& [socket, until, sent] = found->second;
    if (sent) {
      char reply[4096];
      const auto size = recv(socket.get(), reply, sizeof reply, 0);
      if (size > 0 && std::string_view(reply, size).starts_with(receipt_))
        note(result_, Reach::receipt, "read the receipt");
      return false;
    }
    const auto payload = shots_[index].payload;
    if (send(socket.get(), payload.data(), payload.size(), MSG_NOSIGNAL) < 0) {
      // An ICMP error can wake a socket that is still connecting, and so takes no data.
      note_error(result_, errno == EAGAIN ? ECONNREFUSED : errno, shots_[index].peer);
      return false;
    }
    // A sidecar takes every connection, so that shows nothing.
    note(result_, Reach::sent, "a connection was taken, with no receipt");
    sent = true;
    epoll_event event{EPOLLIN, {.u64 = index}};
    return epoll_ctl(events_.get(), EPOLL_CTL_MOD, socket.get(), &event) == 0;
  }

  const std::vector<Shot>& shots_;
  std::string_view receipt_;
  const SweepOptions& options_;
  Duration wait_;
  Descriptor events_{epoll_create1(EPOLL_CLOEXEC)};
  Pace pace_{connection_spacing};
  std::size_t next_ = 0;
  std::map<std::size_t, Open> open_;  // by position, so the first is the first to run out of time
  SweepResult result_;
};

}  // namespace

SweepResult connect_to_each(const std::vector<Shot>& shots, std::string_view receipt,
                            const SweepOptions& options) {
  return Connections(shots, receipt, options).run();
}

}  // namespace canary::sweeping
