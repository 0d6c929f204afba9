#include "correlator/coverage/controls.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace canary {
namespace {

constexpr int most_in_flight = 8;  // to one endpoint
constexpr Duration while_a_run_is_open = 1s;
constexpr Duration while_any_is_missing = 2s;
constexpr Duration while_idle = 7s;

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

void Controls::keep_up() {
  if (interval_.exchange(while_a_run_is_open) != while_a_run_is_open) worker_.wake();
}

Worker::Rest Controls::step() {
  const bool more_answers = store_answers();
  if (const auto now = boot_clock(); follows_window_.exchange(false) && now >= crowded_until_) {
    crowded_until_ = now + least_spacing;
    hurried_ = false;
    send_round({});
    return 0ms;
  }
  auto wait = last_round_.load() + (hurried_ ? least_spacing : interval_.load()) - boot_clock();
  if (more_answers) wait = std::min(wait, least_spacing);
  if (wait > Duration{}) return std::chrono::ceil<Worker::Rest>(wait);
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
  std::map<std::string, int> counts;
  const std::lock_guard lock(progress_mutex_);
  for (const auto& [id, endpoint] : in_flight_) ++counts[endpoint];
  std::erase_if(all, [&](const Endpoint& one) { return counts[one.text()] >= most_in_flight; });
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
  auto rows = Json::array();
  std::vector<Control> round;
  for (const auto& endpoint : endpoints) {
    const auto id = RunId::fresh(wall_clock());
    const auto service = static_cast<std::uint16_t>(endpoint.service);
    round.push_back({endpoint, id.text(), key.encode({control_environment, id, service})});
    rows.push_back(Json{
        {"id", id.text()}, {"endpoint", endpoint}, {"through_proxy", route_.proxies(endpoint)}});
  }
  const auto state = transaction.run("add_controls", {dump_json(rows)});
  transaction.commit();  // before any is sent, so that ingest finds their rows
  interval_ = state.at("any_run_open") == true  ? while_a_run_is_open
              : state.at("any_missing") == true ? while_any_is_missing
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
    deliver_controls(round, route_, [this](const Control& control, bool answered) {
      const std::lock_guard held(progress_mutex_);
      in_flight_.erase(control.id);
      answers_[control.id] = answered;
      // A raw UDP port answers nothing.
      if (auto idle = while_idle; !answered && control.endpoint.service != Service::udp)
        interval_.compare_exchange_strong(idle, while_any_is_missing);
    });
  } catch (const std::exception& error) {
    // Their rows stay unfinished, which vouches for nothing.
    spdlog::warn("controls: {}", error.what());
  }
  lock.lock();
  for (const auto& control : round) in_flight_.erase(control.id);
}

bool Controls::store_answers() {
  std::unique_lock lock(progress_mutex_);
  const auto answers = std::exchange(answers_, {});
  const bool more = !in_flight_.empty();
  lock.unlock();
  if (!answers.empty()) store_.run("finish_controls", {dump_json(answers)});
  return more;
}

}  // namespace canary
