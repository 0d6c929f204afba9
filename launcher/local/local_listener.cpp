#include "launcher/local/local_listener.hpp"

#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "common/evidence/packet.hpp"
#include "launcher/local/filters.hpp"

namespace canary {
namespace {

constexpr std::size_t largest_frame_bytes = 66'000;
// Once it is told to stop, it still reads this many turns, if the packets do not run out first.
constexpr int max_last_turns = 200'000;

Descriptor watch_links(const MachineLinks& links, const Diversion& diversion) {
  std::vector<std::uint32_t> ignored{if_nametoindex("lo")};
  for (const auto& tap : diversion.taps) ignored.push_back(if_nametoindex(tap.name.c_str()));
  // What a bridge sends is diverted at its port.
  for (const auto& link : links.uplinks) ignored.push_back(if_nametoindex(link.master.c_str()));
  return watching_filter(diversion.addresses, links.outer, ignored).open_socket(ETH_P_ALL);
}

std::string name_of_link(std::uint32_t index) {
  char name[IF_NAMESIZE] = "";
  return if_indextoname(index, name) == nullptr ? "a link that is gone" : name;
}

}  // namespace

LocalListener::LocalListener(const MachineLinks& links, const Diversion& diversion,
                             const Zone& zone, LocalArrivals& arrivals)
    : diversion_(diversion),
      arrivals_(arrivals),
      responder_(zone, [&arrivals](const Record& record) { arrivals.add(record); }),
      watched_(watch_links(links, diversion)),
      buffer_(largest_frame_bytes, '\0'),
      thread_([this](const std::stop_token& stop) { listen(stop); }) {}

void LocalListener::listen(const std::stop_token& stop) {
  constexpr int tick_ms = 10;
  std::vector<pollfd> sources{{watched_.get(), POLLIN, 0}};
  for (const auto& tap : diversion_.taps) sources.push_back({tap.frames.get(), POLLIN, 0});
  try {
    for (int last_turns = 0; last_turns < max_last_turns;) {
      const bool is_stopping = stop.stop_requested();
      bool has_read = read_watched();
      for (const auto& tap : diversion_.taps) has_read |= read_tap(tap);
      if (is_stopping && !has_read) return;
      if (!has_read) poll(sources.data(), sources.size(), tick_ms);
      last_turns += is_stopping ? 1 : 0;
    }
    throw std::runtime_error("packets came faster than they could be read");
  } catch (const std::exception& error) {
    arrivals_.observe([&](LocalObservations& seen) { seen.loss = error.what(); });
  }
}

bool LocalListener::read_tap(const Diversion::Tap& tap) {
  const auto size = read(tap.frames.get(), buffer_.data(), buffer_.size());
  if (size < 0 && errno != EAGAIN && errno != EINTR)
    throw std::runtime_error("the device " + tap.name + " was removed");
  if (size <= 0) return false;
  responder_.answer({buffer_.data(), static_cast<std::size_t>(size)}, [&](std::string_view frame) {
    if (write(tap.frames.get(), frame.data(), frame.size()) < 0)
      throw std::runtime_error("the device " + tap.name + " was taken down");
  });
  return true;
}

bool LocalListener::read_watched() {
  sockaddr_ll link{};
  socklen_t link_size = sizeof link;
  const auto size = recvfrom(watched_.get(), buffer_.data(), buffer_.size(), 0,
                             reinterpret_cast<sockaddr*>(&link), &link_size);
  if (size <= 0) return false;
  if (const auto record = read_packet({buffer_.data(), static_cast<std::size_t>(size)}))
    judge_watched(*record, link.sll_ifindex, link.sll_pkttype == PACKET_OUTGOING);
  return true;
}

void LocalListener::judge_watched(Record record, std::uint32_t link, bool is_outgoing) {
  const Address destination(record.destination);
  const bool has_ports = record.kind == RecordKind::tcp || record.kind == RecordKind::udp;
  if (std::ranges::count(diversion_.addresses, destination.with_port(0)) > 0) {
    arrivals_.observe([&](LocalObservations& seen) {
      seen.saw_sandbox |= !is_outgoing;
      if (is_outgoing && seen.other_link.empty()) seen.other_link = name_of_link(link);
    });
  } else if (has_ports && destination.port() == 53) {
    record.kind = RecordKind::dns;
    record.time = wall_clock();
    arrivals_.add(record);
  } else if (has_ports && destination.port() == 853) {
    arrivals_.observe([](LocalObservations& seen) { seen.saw_encrypted_dns = true; });
  } else {
    arrivals_.add_stray(record);
  }
}

void LocalListener::stop() {
  thread_.request_stop();
  thread_.join();
  auto loss = responder_.finish();
  tpacket_stats counts{};
  socklen_t size = sizeof counts;
  if (getsockopt(watched_.get(), SOL_PACKET, PACKET_STATISTICS, &counts, &size) != 0 ||
      counts.tp_drops > 0 || diversion_.dropped() != dropped_before_)
    loss = "the kernel dropped packets before they were read";
  if (loss) arrivals_.observe([&](LocalObservations& seen) { seen.loss = *loss; });
}

}  // namespace canary
