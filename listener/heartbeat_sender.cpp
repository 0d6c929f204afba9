#include "listener/heartbeat_sender.hpp"

#include <algorithm>
#include <utility>

#include "common/base/log.hpp"

namespace canary {

HeartbeatSender::HeartbeatSender(Journal& journal, LossCollector collect_losses,
                                 std::function<Duration()> clock)
    : journal_(journal),
      collect_losses_(std::move(collect_losses)),
      clock_(std::move(clock)),
      started_(clock_()) {}

bool HeartbeatSender::note_reply(const ShipmentReply& reply) {
  const std::lock_guard lock(mutex_);
  return std::exchange(last_reply_, reply).barrier != reply.barrier;
}

std::string HeartbeatSender::trouble() const {
  const std::lock_guard lock(mutex_);
  return trouble_;
}

bool HeartbeatSender::beat() {
  const auto barrier_before = barrier_passed_;
  auto heartbeat = prepare(false);
  const bool is_urgent = barrier_passed_ != barrier_before || !losses_.empty();
  write(std::move(heartbeat));
  return is_urgent || !losses_.empty();
}

void HeartbeatSender::stop(const std::function<void()>& close) {
  auto heartbeat = prepare(true);
  close();
  heartbeat.stopping = true;
  write(std::move(heartbeat));
}

Heartbeat HeartbeatSender::prepare(bool drain) {
  // Read the reply before collecting losses: the heartbeat covers only what arrived before it.
  std::unique_lock lock(mutex_);
  const auto reply = last_reply_;
  lock.unlock();
  for (auto& loss : collect_losses_(drain || reply.barrier != barrier_passed_))
    note(std::move(loss));
  barrier_passed_ = reply.barrier;
  return {.heard_at = reply.time, .barrier = reply.barrier};
}

void HeartbeatSender::write(Heartbeat heartbeat) {
  if (auto failure = journal_.take_failure()) note({std::move(*failure), {}});
  heartbeat.uptime = clock_() - started_;
  heartbeat.losses = losses_;
  const auto bytes = encode_heartbeat(heartbeat);
  const Record record{.kind = RecordKind::heartbeat, .time = wall_clock(), .raw = bytes};

  std::string trouble;
  if (journal_.append({&record, 1})) {
    losses_.clear();
  } else {
    trouble = journal_.take_failure().value_or("a journal write failed");
    note({trouble, {}});
  }
  const std::lock_guard lock(mutex_);
  if (trouble != trouble_ && !trouble.empty()) log_error("not recording: {}", trouble);
  if (trouble != trouble_ && trouble.empty()) log_info("recording again");
  trouble_ = std::move(trouble);
}

void HeartbeatSender::note(Loss loss) {
  if (std::ranges::count(losses_, loss) == 0) losses_.push_back(std::move(loss));
}

}  // namespace canary
