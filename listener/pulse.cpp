#include "listener/pulse.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

namespace canary {

Pulse::Pulse(Journal& journal, Sweep sweep, std::function<Duration()> clock)
    : journal_(journal), sweep_(std::move(sweep)), clock_(std::move(clock)), started_(clock_()) {}

bool Pulse::hear(const ShipmentReply& reply) {
  const std::lock_guard lock(mutex_);
  return std::exchange(heard_, reply).barrier != reply.barrier;
}

std::string Pulse::trouble() const {
  const std::lock_guard lock(mutex_);
  return trouble_;
}

bool Pulse::beat() {
  const auto barrier_before = barrier_passed_;
  auto heartbeat = take_stock(false);
  const bool has_news = barrier_passed_ != barrier_before || !losses_.empty();
  write(std::move(heartbeat));
  return has_news || !losses_.empty();
}

void Pulse::stop(const std::function<void()>& close) {
  auto heartbeat = take_stock(true);
  close();
  heartbeat.stopping = true;
  write(std::move(heartbeat));
}

Heartbeat Pulse::take_stock(bool drain) {
  // Read before the sweep: the heartbeat vouches only for what came before these were heard.
  std::unique_lock lock(mutex_);
  const auto heard = heard_;
  lock.unlock();
  for (auto& loss : sweep_(drain || heard.barrier != barrier_passed_)) note(std::move(loss));
  barrier_passed_ = heard.barrier;
  return {.heard_at = heard.time, .barrier = heard.barrier};
}

void Pulse::write(Heartbeat heartbeat) {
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
  if (trouble != trouble_ && !trouble.empty()) spdlog::error("not recording: {}", trouble);
  if (trouble != trouble_ && trouble.empty()) spdlog::info("recording again");
  trouble_ = std::move(trouble);
}

void Pulse::note(Loss loss) {
  if (std::ranges::count(losses_, loss) == 0) losses_.push_back(std::move(loss));
}

}  // namespace canary
