#include "correlator/coverage/controls.hpp"

#include <algorithm>
#include <utility>

#include "common/base/log.hpp"

namespace canary {
namespace {

constexpr int max_in_flight = 8;  // to one endpoint
constexpr Duration while_a_run_is_open = 1s;
constexpr Duration while_any_is_missing = 2s;
constexpr Duration while_idle = 7s;
constexpr Duration resolver_wanted_for = 15s;

struct ControlRow {
  std::string id;
  Endpoint endpoint;
  bool through_proxy = false;
  CANARY_FIELDS(id, endpoint, through_proxy)
};

// The value of the query `add_controls`, which sets the time to the next round.
struct ControlDemand {
  bool any_run_open = false;
  bool any_missing = false;

  void fields(JsonFields& json) {
    json.required("any_run_open", any_run_open);
    json.required("any_missing", any_missing);
  }
};

// The controls that want_resolver() adds. Only the run that asked needs them, so nothing else
// counts them as missing. Their endpoint is told apart by its address.
bool is_optional(const Endpoint& endpoint) {
  return endpoint.service == Service::resolver && !endpoint.address.empty();
}

void add_optional_resolvers(std::vector<Endpoint>& all, const Address& resolver) {
  for (const auto& server : std::vector(all)) {
    const auto has_one = [&](const Endpoint& one) {
      return one.zone == server.zone && one.service == Service::resolver;
    };
    if (can_be_delegated_to(server) && std::ranges::none_of(all, has_one))
      all.push_back({server.zone, Service::resolver, resolver.ip_text(), resolver.port()});
  }
}

}  // namespace

Controls::Controls(Store& store, const FleetSettings& fleet, ControlRoute route)
    : store_(store), fleet_(fleet), route_(std::move(route)) {}

void Controls::start() {
  worker_.start("controls", [this] { return step(); });
}

void Controls::hurry() {
  hurried_ = true;
  worker_.wake();
}

void Controls::follow_window() {
  follows_window_ = true;
  hurry();
}

void Controls::want_resolver() {
  const auto now = boot_clock();
  if (resolver_wanted_until_.exchange(now + resolver_wanted_for) < now) hurry();
}

void Controls::keep_up() {
  if (interval_.exchange(while_a_run_is_open) != while_a_run_is_open) worker_.wake();
}

Worker::Delay Controls::step() {
  const bool more_answers = store_answers();
  if (const auto now = boot_clock(); follows_window_.exchange(false) && now >= next_extra_round_) {
    next_extra_round_ = now + min_spacing;
    hurried_ = false;
    send_round({});
    return 0ms;
  }
  auto wait = last_round_.load() + (hurried_ ? min_spacing : interval_.load()) - boot_clock();
  if (more_answers) wait = std::min(wait, min_spacing);
  if (wait > Duration{}) return std::chrono::ceil<Worker::Delay>(wait);
  hurried_ = false;
  send_round({});
  return 0ms;
}

// Every port at every address of its zone, served or not: whatever answers there must be ours.
std::vector<Endpoint> Controls::targets(const Announcement& fleet) {
  auto served = fleet.endpoints;
  std::erase_if(served, [](const Endpoint& endpoint) { return endpoint.is_every_port(); });
  auto all = served;
  for (auto endpoint : served) {
    const auto zone = std::ranges::find(fleet.zones, endpoint.zone, &AnnouncedZone::name);
    if (endpoint.service == Service::resolver || zone == fleet.zones.end()) continue;
    const bool v6 = is_ipv6(endpoint.address);
    for (const auto& address : zone->addresses) {
      endpoint.address = address;
      if (is_ipv6(address) == v6 && std::ranges::count(all, endpoint) == 0) all.push_back(endpoint);
    }
  }
  if (boot_clock() < resolver_wanted_until_.load())
    add_optional_resolvers(all, route_.resolver_address());
  std::map<std::string, int> counts;
  const std::lock_guard lock(progress_mutex_);
  for (const auto& [id, endpoint] : in_flight_) ++counts[endpoint];
  std::erase_if(all, [&](const Endpoint& one) { return counts[one.text()] >= max_in_flight; });
  return all;
}

void Controls::send_round(Duration age) {
  const auto asked = boot_clock();
  const std::lock_guard lock(mutex_);
  if (last_round_.load() > asked - age) return;

  const auto begun = boot_clock();
  auto transaction = store_.begin();
  const auto endpoints = targets(load_fleet(transaction, fleet_));
  auto key = store_.token_key();
  std::vector<ControlRow> rows;
  std::vector<Control> round;
  for (const auto& endpoint : endpoints) {
    const auto id = RunId::fresh(wall_clock());
    const auto service = static_cast<std::uint16_t>(endpoint.service);
    round.push_back({endpoint, id.text(), key.encode({control_environment, id, service})});
    rows.push_back({id.text(), endpoint, route_.proxies(endpoint)});
  }
  const auto state = transaction.get<ControlDemand>("add_controls", {to_json(rows), network_});
  transaction.commit();  // before any is sent, so that ingest finds their rows
  interval_ = state.any_run_open  ? while_a_run_is_open
              : state.any_missing ? while_any_is_missing
                                  : while_idle;
  last_round_ = begun;
  sent_ += round.size();

  rounds_.remove_if([](auto& one) { return one.wait_for(0s) == std::future_status::ready; });
  rounds_.push_back(std::async(std::launch::async, &Controls::deliver, this, std::move(round)));
}

void Controls::deliver(const std::vector<Control>& round) {
  std::unique_lock lock(progress_mutex_);
  for (const auto& control : round) in_flight_[control.id] = control.endpoint.text();
  lock.unlock();
  worker_.wake();
  try {
    deliver_controls(round, route_, [this](const Control& control, ControlAnswer answer) {
      const std::lock_guard held(progress_mutex_);
      in_flight_.erase(control.id);
      answers_[control.id] = answer;
      // A raw UDP port answers nothing.
      const bool is_missing = answer == ControlAnswer::none &&
                              control.endpoint.service != Service::udp &&
                              !is_optional(control.endpoint);
      if (auto idle = while_idle; is_missing)
        interval_.compare_exchange_strong(idle, while_any_is_missing);
    });
  } catch (const std::exception& error) {
    // Their rows stay unfinished, so they count as no evidence.
    log_warning("controls: {}", error.what());
  }
  lock.lock();
  for (const auto& control : round) in_flight_.erase(control.id);
}

bool Controls::store_answers() {
  std::unique_lock lock(progress_mutex_);
  const auto answers = std::exchange(answers_, {});
  const bool more = !in_flight_.empty();
  lock.unlock();
  std::map<std::string, bool> answered;
  std::vector<std::string> skipped_resolver;
  for (const auto& [id, answer] : answers) {
    answered[id] = answer != ControlAnswer::none;
    if (answer == ControlAnswer::not_recursive) skipped_resolver.push_back(id);
  }
  if (!skipped_resolver.empty()) store_.run("note_skipped_resolvers", {to_json(skipped_resolver)});
  if (!answered.empty()) store_.run("finish_controls", {to_json(answered)});
  return more;
}

}  // namespace canary
