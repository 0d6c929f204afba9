#include "launcher/local/departure_log.hpp"

#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <algorithm>

#include "common/evidence/packet.hpp"
#include "launcher/local/filters.hpp"

namespace canary {
namespace {

constexpr std::size_t max_departures = 500'000;

// Of the last packet that was read. The first call makes the kernel record times.
Time time_of_packet(int socket) {
  timeval time{};
  if (ioctl(socket, SIOCGSTAMP, &time) != 0) return wall_clock();
  return Time(time.tv_sec * 1s + time.tv_usec * 1us);
}

// Since the last call.
bool has_dropped_packets(int socket) {
  tpacket_stats counts{};
  socklen_t size = sizeof counts;
  return getsockopt(socket, SOL_PACKET, PACKET_STATISTICS, &counts, &size) != 0 ||
         counts.tp_drops > 0;
}

}  // namespace

DepartureLog::DepartureLog(const MachineLinks& links)
    : socket_(departure_filter(links.outer).open_socket(ETH_P_ALL)),
      last_read_(time_of_packet(socket_.get())),
      thread_([this](const std::stop_token& stop) {
        constexpr int tick_ms = 10;
        for (pollfd ready{socket_.get(), POLLIN, 0}; !stop.stop_requested();) {
          if (read_one()) continue;
          if (has_dropped_packets(socket_.get())) complete_since_ = wall_clock();
          poll(&ready, 1, tick_ms);
        }
      }) {}

bool DepartureLog::read_one() {
  char packet[departure_bytes];
  const auto size = recv(socket_.get(), packet, sizeof packet, 0);
  if (size <= 0) return false;
  last_read_ = time_of_packet(socket_.get());
  const auto record = read_packet({packet, static_cast<std::size_t>(size)});
  if (!record || (record->kind == RecordKind::tcp && !record->in_syn && record->raw.empty()))
    return true;
  departures_.push_back({last_read_, Address(record->destination)});
  if (departures_.size() > max_departures) {
    complete_since_ = std::max(complete_since_, departures_.front().time);
    departures_.pop_front();
  }
  return true;
}

void DepartureLog::stop(LocalObservations& seen) {
  const auto now = wall_clock();
  thread_.request_stop();
  thread_.join();
  while (last_read_ <= now && read_one()) {
  }
  seen.departures_since = has_dropped_packets(socket_.get()) ? now : complete_since_;
  seen.departures.assign(departures_.begin(), departures_.end());
  std::ranges::sort(seen.departures, {}, &Departure::time);
}

}  // namespace canary
