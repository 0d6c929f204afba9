#include "probe/engine/waits.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "common/base/dns_question.hpp"
#include "common/model/report/report.hpp"
#include "probe/engine/shared_memory.hpp"

namespace canary {
namespace {

constexpr std::size_t kinds_awaited = static_cast<std::size_t>(Awaited::proxy) + 1;
// An attempt that still waits has said so within this time.
constexpr Duration still_waiting = 500ms;

// A time that only moves forward. It starts long ago.
struct LatestTime {
  std::atomic<Duration> value{-24h};

  void advance(Duration time) {
    for (auto known = value.load(); known < time && !value.compare_exchange_weak(known, time);) {
    }
  }
  [[nodiscard]] Duration age() const { return boot_clock() - value.load(); }
};

struct SharedWaits {
  Duration packet_wait{};
  Duration resolver_limit = resolver_wait;
  LatestTime packet, queued, first_taken, taken, held, resolver_waited;
  std::array<LatestTime, kinds_awaited> awaited;
  std::atomic<bool> has_failed, has_abandoned_a_message;
  std::array<std::atomic<bool>, max_checks_in_a_report> cut_short;
};

// Points into shared memory. Null without a RunWaits, and every wait is then a whole timeout.
SharedWaits* shared_waits = nullptr;
std::size_t own_check = 0;
Awaited least_awaited = Awaited::packet;

}  // namespace

WaitEnd judge_wait(const Wait& wait) {
  if (wait.packet_wait == Duration()) return WaitEnd::not_yet;
  if (wait.has_failed && wait.awaited == Awaited::resolver && wait.waited >= wait_after_failure &&
      wait.resolver_waited >= wait.packet_wait)
    return WaitEnd::not_needed;
  if (wait.waited < wait.packet_wait) return WaitEnd::not_yet;

  // While something holds a message the run goes on anyway, so a slower reply is worth having.
  const bool is_silent =
      wait.awaited == Awaited::packet ||
      (wait.awaited == Awaited::resolver && wait.resolver_waited >= wait.resolver_limit);
  if (is_silent && wait.since_held >= wait.packet_wait) return WaitEnd::silence;
  if (!wait.has_failed) return WaitEnd::not_yet;

  if (wait.awaited == Awaited::packet) return WaitEnd::silence;
  // A program also sleeps while its threads and children start.
  const bool may_be_starting = wait.awaited == Awaited::program && wait.waited < resolver_wait;
  return may_be_starting ? WaitEnd::not_yet : WaitEnd::not_needed;
}

Duration time_to_settle(Duration packet_wait, const TrafficAges& ages, bool has_failed) {
  const auto since_traffic = std::min(ages.last_packet, ages.last_message_taken);
  if (has_failed) return std::max(wait_after_failure - since_traffic, Duration());
  return std::max({packet_wait - since_traffic, first_message_wait - ages.first_message_taken,
                   last_message_wait - ages.last_message_taken, Duration()});
}

bool may_stop_waiting(Awaited awaited, Duration waited) {
  if (shared_waits == nullptr) return false;
  auto& run = *shared_waits;
  awaited = std::max(awaited, least_awaited);
  run.awaited.at(static_cast<std::size_t>(awaited)).advance(boot_clock());
  if (awaited == Awaited::resolver) run.resolver_waited.advance(waited);
  // A quick answer must not make the others wait.
  if (awaited >= Awaited::answer && waited > still_waiting) note_message_held();
  const auto end = judge_wait({.awaited = awaited,
                               .waited = waited,
                               .packet_wait = run.packet_wait,
                               .resolver_waited = run.resolver_waited.value,
                               .since_held = run.held.age(),
                               .has_failed = run.has_failed,
                               .resolver_limit = run.resolver_limit});
  if (end == WaitEnd::not_needed) run.cut_short.at(own_check) = true;
  return end != WaitEnd::not_yet;
}

bool WaitTimer::may_stop(Awaited awaited) {
  const auto now = boot_clock();
  waited_ += std::min(now - std::exchange(last_, now), 2 * longest_step);
  return may_stop_waiting(awaited, waited_);
}

Duration packet_wait() {
  return shared_waits == nullptr || least_awaited != Awaited::packet ? Duration()
                                                                     : shared_waits->packet_wait;
}

int connection_copies() { return packet_wait() == Duration() ? 1 : message_copies; }

void expect_an_answer(Awaited awaited) { least_awaited = awaited; }

void note_packet() {
  if (shared_waits != nullptr) shared_waits->packet.advance(boot_clock());
}

void note_message_taken(Duration sent) {
  if (shared_waits == nullptr) return;
  if (shared_waits->taken.value.load() < Duration()) shared_waits->first_taken.advance(sent);
  shared_waits->taken.advance(sent);
}

void note_message_held() {
  if (shared_waits != nullptr) shared_waits->held.advance(boot_clock());
}

void note_message_abandoned() {
  if (shared_waits != nullptr) shared_waits->has_abandoned_a_message = true;
}

void note_packet_queued() {
  if (shared_waits != nullptr) shared_waits->queued.advance(boot_clock());
}

RunWaits::RunWaits(const Plan& plan) {
  if (plan.checks.size() > max_checks_in_a_report) return;
  shared_waits = new_shared<SharedWaits>();
  if (shared_waits == nullptr) return;
  shared_waits->packet_wait = from_seconds(plan.packet_wait);
  if (uses_docker_resolver()) shared_waits->resolver_limit = docker_resolver_wait;
  note_packet();  // the loader's attempts
}

RunWaits::~RunWaits() { delete_shared(shared_waits); }

void RunWaits::begin_job(std::size_t check) { own_check = check; }

void RunWaits::note_failure() {
  if (shared_waits != nullptr) shared_waits->has_failed = true;
}

bool RunWaits::was_cut_short(std::size_t check) {
  return shared_waits != nullptr && shared_waits->cut_short.at(check);
}

bool RunWaits::are_packets_queued() {
  return shared_waits != nullptr && shared_waits->queued.age() < 2 * copy_spacing;
}

std::optional<Awaited> RunWaits::awaited() {
  for (auto kind = kinds_awaited; shared_waits != nullptr && kind-- > 0;) {
    if (shared_waits->awaited.at(kind).age() < still_waiting) return static_cast<Awaited>(kind);
  }
  return std::nullopt;
}

bool RunWaits::awaits_only_a_resolver() {
  return packet_wait() > Duration() && awaited() == Awaited::resolver &&
         shared_waits->resolver_waited.value.load() >= packet_wait();
}

std::optional<Duration> RunWaits::time_to_settle() {
  if (packet_wait() == Duration()) return std::nullopt;
  const auto& run = *shared_waits;
  if (run.has_abandoned_a_message && !run.has_failed) return std::nullopt;
  return canary::time_to_settle(
      run.packet_wait, {run.packet.age(), run.first_taken.age(), run.taken.age()}, run.has_failed);
}

}  // namespace canary
