#include "listener/listener.hpp"

#include <numeric>
#include <set>

#include "common/base/log.hpp"
#include "common/net/socket.hpp"
#include "listener/endpoints.hpp"

namespace canary {
namespace {

constexpr auto sync_interval = 50ms;
constexpr auto heartbeat_interval = 500ms;
// Each shipment is a commit, so routine heartbeats wait for a record, or for this long.
constexpr auto idle_shipping_interval = 1800ms;
// For the same reason, a steady trickle is gathered into fewer shipments. A burst of this many goes
// at once, as does a backlog.
constexpr auto trickle_spacing = 40ms;
constexpr int shipments_in_a_burst = 16;
constexpr std::size_t backlog_bytes = 64 << 10;
constexpr auto reply_timeout = 1s;
constexpr auto last_shipping_limit = 3s;

// Linux sends to a secondary address of its own from the primary one.
std::vector<std::string> own_sources_of(const std::vector<Zone>& zones) {
  std::set<std::string> sources;
  for (const auto& zone : zones) {
    for (const auto& address : zone.addresses) {
      if (const auto source = source_towards(address)) sources.insert(source->ip_text());
    }
  }
  return {sources.begin(), sources.end()};
}

}  // namespace

Listener::Listener(const ListenerSettings& settings, std::unique_ptr<Ports> ports,
                   ShipmentTransport transport)
    : settings_(settings),
      authority_(settings.zones),
      ports_(std::move(ports)),
      disk_(open_disk(settings.journal_directory)),
      journal_(*disk_, settings.journal_quota_bytes, [this] { shipping_worker_.wake(); }),
      heartbeats_(journal_, [this](bool drain) { return ports_->collect_losses(drain); }),
      shipper_(journal_, *disk_, heartbeats_, announcement_of(settings, ports_->endpoints()),
               std::move(transport), own_sources_of(settings.zones)) {
  // The correlator should know of this process before it reads a packet. Otherwise a verdict could
  // take the node for stopped while a leak was on its way from here.
  shipping_worker_.start("shipping", [this] { return ship(); });
  await_fresh_reply(reply_timeout);

  ports_->serve(journal_, authority_);
  sync_worker_.start("journal", [this] {
    journal_.sync();
    return sync_interval;
  });
  heartbeat_worker_.start("heartbeat", [this] {
    if (heartbeats_.beat()) ship_now();
    return heartbeat_interval;
  });
}

Listener::~Listener() {
  // The last heartbeat dates the stop by the last reply, so get one that is as late as can be.
  if (connected_) await_fresh_reply(reply_timeout);
  heartbeat_worker_.stop();
  heartbeats_.stop([this] { ports_.reset(); });
  sync_worker_.stop();
  for (const auto lane : lanes) journal_.seal(lane);
  journal_.sync();
  shipping_worker_.stop();
  ship_remaining();
}

Worker::Delay Listener::ship() {
  const auto begun = boot_clock();
  const bool due = is_asked_to_ship_.exchange(false) || begun >= next_due_ || !connected_;
  const auto records = journal_.counts().records;
  const auto arrivals = std::accumulate(records.begin() + 1, records.end(), std::uint64_t{0});
  static_assert(RecordKind::heartbeat == RecordKind{0});
  if (std::exchange(arrivals_, arrivals) == arrivals && !due && !may_have_more_)
    return std::chrono::ceil<Worker::Delay>(next_due_ - begun);
  try {
    const auto progress = shipper_.ship(due, {wall_clock(), 0, certificate_expiry(), challenges_});
    if (progress.challenges && progress.challenges != challenges_) {
      challenges_ = *progress.challenges;
      authority_.set_challenges(challenges_);
    }
    if (progress.new_barrier) heartbeat_worker_.wake();
    may_have_more_ = progress.shipped_records;
    if (!due && !progress.shipped_records) return 0ms;
    connected_ = true;
    next_due_ = begun + idle_shipping_interval;
    last_attempt_ = begun;
    if (!due && !progress.new_barrier && progress.bytes < backlog_bytes) pace_trickle();
    return 0ms;
  } catch (...) {
    connected_ = false;
    last_attempt_ = begun;
    throw;
  }
}

// It sleeps, since each record would end the worker's own wait.
void Listener::pace_trickle() {
  const auto now = boot_clock();
  trickle_at_ =
      std::max(trickle_at_, now - shipments_in_a_burst * trickle_spacing) + trickle_spacing;
  std::this_thread::sleep_for(trickle_at_ - now);
}

void Listener::ship_now() {
  is_asked_to_ship_ = true;
  shipping_worker_.wake();
}

void Listener::await_fresh_reply(Duration limit) {
  const auto asked = boot_clock();
  while (last_attempt_.load() < asked && boot_clock() < asked + limit) {
    ship_now();
    std::this_thread::sleep_for(2ms);
  }
}

void Listener::ship_remaining() {
  try {
    const auto until = boot_clock() + last_shipping_limit;
    while (connected_ && boot_clock() < until) {
      if (!shipper_.ship(false).shipped_records) return;
    }
  } catch (const std::exception& error) {
    log_warning("shipping: {}", error.what());
  }
  log_warning("records remain in the journal; they are shipped at the next start");
}

Time Listener::certificate_expiry() const {
  return settings_.sink.identity ? Time(settings_.sink.identity->expiry()) : Time();
}

Metrics Listener::metrics() const {
  static constexpr std::pair<RecordKind, const char*> kinds[] = {
      {RecordKind::dns, "dns"},   {RecordKind::accept, "accept"}, {RecordKind::tcp, "tcp"},
      {RecordKind::udp, "udp"},   {RecordKind::tls, "tls"},       {RecordKind::http, "http"},
      {RecordKind::icmp, "icmp"}, {RecordKind::ip, "ip"}};
  const auto counts = journal_.counts();
  Metrics all;
  for (const auto& [kind, name] : kinds) {
    all.add("records_total", "Records that arrived, controls included.",
            counts.records.at(static_cast<std::size_t>(kind)), {{"protocol", name}});
  }
  const char* dropped = "What arrived and was not recorded.";
  all.add("drops_total", dropped, ports_->kernel_drops(), {{"cause", "kernel"}});
  all.add("drops_total", dropped, ports_->rejected(), {{"cause", "connection_limit"}});
  all.add("drops_total", dropped, counts.skipped, {{"cause", "quota"}});
  all.add("handshakes_shed_total", "ClientHellos that were recorded and, under load, not finished.",
          ports_->shed());
  all.add("tap_passed_over_total", "Packets that the tap read, and that held no token.",
          ports_->ignored_packets());
  all.add("journal_bytes", "The journal's size.", counts.used_bytes);
  all.add("journal_quota_bytes", "The most that it may take.", settings_.journal_quota_bytes);
  all.add("shipping_up", "Whether the last shipment was accepted.", connected_.load());
  all.add("certificate_expiry_timestamp_seconds", "When the sink's certificate expires.",
          to_seconds(certificate_expiry().time_since_epoch()));
  return all;
}

}  // namespace canary
