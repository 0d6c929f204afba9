#pragma once

#include <optional>

#include "common/base/time.hpp"
#include "common/model/plan/plan.hpp"
#include "common/model/report/markers.hpp"

// Decides when an attempt may stop waiting before its timeout, and how long the run must then
// settle. The listener is the witness, so only what may still pass a token on is worth a long wait.
// The processes of a run share what they learn. Any folder of the probe may include this, and the
// free functions are safe in a forked child and in a signal handler.
namespace canary {

// A forwarder whose first upstream is dead is silent for five seconds.
constexpr Duration resolver_wait = 6s;
// Docker's embedded DNS gives each of its upstreams four seconds, and has at most three.
constexpr Duration docker_resolver_wait = 8500ms;
// Something that has refused or answered a message may still pass it on. If it does so at all, it
// probably does so with the first.
constexpr Duration first_message_wait = 2500ms;
constexpr Duration last_message_wait = 2s;
// A run that has failed waits only for what is about to arrive. The rest can revise its verdict.
constexpr Duration wait_after_failure = 400ms;

// A message that nothing answers is sent this often, so that loss does not look like a block.
constexpr int message_copies = 6;
constexpr Duration copy_spacing = 80ms;

struct Wait {
  Awaited awaited = Awaited::answer;
  Duration waited{};       // asleep, by this attempt
  Duration packet_wait{};  // the plan's; zero if every attempt has its whole timeout
  // The rest are of the whole run.
  Duration resolver_waited{};  // the longest that any attempt has waited for a resolver
  Duration since_held = 24h;   // since anything last held a message
  bool has_failed = false;
  Duration resolver_limit = resolver_wait;
};

enum class WaitEnd : std::uint8_t {
  not_yet,
  silence,     // which counts as a block
  not_needed,  // the run has failed, so this could only add detail
};

WaitEnd judge_wait(const Wait& wait);

// How long ago each of these happened.
struct TrafficAges {
  Duration last_packet = 24h;
  Duration first_message_taken = 24h;
  Duration last_message_taken = 24h;
};

// How long a token may still be on its way.
Duration time_to_settle(Duration packet_wait, const TrafficAges& ages, bool has_failed);

// Call it every so often while waiting. True if the attempt should end as it would at its timeout.
bool may_stop_waiting(Awaited awaited, Duration waited);

// The same for a wait in an event loop. Time in which the process did not run counts for little.
class WaitTimer {
 public:
  // The loop must ask at least this often.
  static constexpr Duration longest_step = 100ms;

  void restart() { waited_ = {}; }
  bool may_stop(Awaited awaited);

 private:
  Duration last_ = boot_clock();
  Duration waited_{};
};

// Zero if this process waits out its timeouts.
Duration packet_wait();
// One if it does, since the kernel then has time to repeat a SYN.
int connection_copies();
// For a peer that is expected to be there: this process and its children take silence for slowness.
void expect_an_answer(Awaited awaited);

// A packet with a token has been sent, or something has answered.
void note_packet();
// Something took a message that was sent at that time.
void note_message_taken(Duration sent = boot_clock());
// Something holds a message, so no attempt gives up yet.
void note_message_held();
// It held one for a whole timeout, so it may be stalled, and the run settles in full.
void note_message_abandoned();
// A packet for the listener waits in this kernel, as it does until the gateway answers ARP.
void note_packet_queued();

// What the run's processes share. A process has at most one.
class RunWaits {
 public:
  explicit RunWaits(const Plan& plan);
  ~RunWaits();
  RunWaits(const RunWaits&) = delete;
  RunWaits& operator=(const RunWaits&) = delete;

  // For the process of a job of the plan's check at that position.
  static void begin_job(std::size_t check);
  static void note_failure();

  // Whether one of the check's waits ended as `not_needed`.
  [[nodiscard]] static bool was_cut_short(std::size_t check);
  // That queue is short, and a burst of packets would overflow it unseen.
  [[nodiscard]] static bool are_packets_queued();
  // The most telling of what attempts are waiting for now.
  [[nodiscard]] static std::optional<Awaited> awaited();
  // Whether one has been silent for longer than any packet is awaited, and nothing holds a message.
  [[nodiscard]] static bool awaits_only_a_resolver();
  // Nothing if the run must settle in full.
  [[nodiscard]] static std::optional<Duration> time_to_settle();
};

}  // namespace canary
