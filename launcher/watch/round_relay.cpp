#include "launcher/watch/round_relay.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/base/text.hpp"
#include "common/model/report/markers.hpp"
#include "common/model/watch/rounds.hpp"

namespace canary {
namespace {

constexpr auto request_timeout = 10s;
constexpr auto first_request_timeout = 60s;  // no later round can replace the first
constexpr Worker::Delay retry_interval = 500ms;

}  // namespace

RoundRelay::RoundRelay(Client client, const Plan& watch, ProbeKind probe,
                       const ProbePrograms& installed)
    : client_(std::move(client)),
      watch_(watch),
      outside_(watch),
      input_(std::string(stay_open_marker) + "\n") {
  if (probe == ProbeKind::shell) programs_ = available_probes(installed, client_);
  next_at_ = boot_clock() + from_seconds(watch.every);
  retry_during_outage([&] { fetch(); });
  first_id_ = latest_.run;
  if (probe == ProbeKind::shell) loader_.emplace(latest_, programs_);
  // Only the first round has the lock and the full set of checks, so a watch cannot start later.
  if (count_ != 1)
    throw std::runtime_error("the server's first reply was lost.\nStart the watch again.");
  worker_.start("rounds", [this] { return step(); });
}

std::string RoundRelay::take_input() {
  const std::lock_guard lock(mutex_);
  if (fatal_error_) std::rethrow_exception(fatal_error_);
  return loader_ && !loader_->is_loaded() ? loader_->take_input() : std::exchange(input_, {});
}

void RoundRelay::take_output(std::string_view line) {
  if (loader_) loader_->take_output(std::string(line) + "\n");
  with_tracker([&](RoundTracker& tracker) { tracker.take_output(line, boot_clock()); });
  worker_.wake();
}

void RoundRelay::end(Duration ended_at, bool probe_lost) {
  worker_.stop();
  retry_during_outage([&] {
    for (const auto& part : tracker_.parts_due(boot_clock(), RoundTracker::Closing::all))
      submit(part);
    const auto ago = to_seconds(boot_clock() - ended_at);
    end_watch(client_, watch_.run, {probe_lost, ago});
  });
}

Worker::Delay RoundRelay::step() {
  const auto every = from_seconds(watch_.every);
  const bool is_due =
      !stopped_fetching_ && boot_clock() >= next_at_ &&
      with_tracker([&](RoundTracker& tracker) { return tracker.has_room(watch_, boot_clock()); });
  if (is_due) next_at_ = std::max(next_at_ + every, boot_clock() + every / 2);
  bool has_round = !is_due;
  try {
    if (is_due) fetch();
    has_round = true;
    const auto closing =
        stopped_fetching_ ? RoundTracker::Closing::none : RoundTracker::Closing::finished;
    const auto due = with_tracker(
        [&](RoundTracker& tracker) { return tracker.parts_due(boot_clock(), closing); });
    for (const auto& part : due) submit(part);
  } catch (const ApiError& error) {
    if (error.status == 409) return 1h;  // the watch has ended, and its verdict will follow
    if (!error.is_transient() && error.status != 429) {
      const std::lock_guard lock(mutex_);
      fatal_error_ = std::current_exception();
      return 1h;
    }
    // The listener keeps recording while the server is down, so the last round is repeated.
    if (!has_round) {
      std::erase_if(latest_.checks, [](const Check& check) {
        return !check.required || check.first<HeldConnection>() != nullptr;
      });
      latest_.before_lock.clear();
      queue_round(count_, latest_, boot_clock());
    }
    return retry_interval;
  }
  return std::clamp<Worker::Delay>(std::chrono::ceil<Worker::Delay>(next_at_ - boot_clock()), 50ms,
                                   1s);
}

void RoundRelay::fetch() {
  const auto asked_at = boot_clock();
  const auto timeout = count_ == 0 ? first_request_timeout : request_timeout;
  const auto reply = client_.post<api::RoundReply>(run_path(watch_.run) + "/rounds", "{}", timeout);
  latest_ = reply.plan;
  queue_round(reply.round, latest_, asked_at);
  controls_.emplace_back(reply.controls);
  if (std::ssize(controls_) > rounds_at_once(watch_)) controls_.pop_front();
}

void RoundRelay::queue_round(std::uint32_t number, const Plan& plan, Duration asked_at) {
  count_ = number;
  const std::lock_guard lock(mutex_);
  tracker_.open(number, plan, asked_at);
  input_ += to_json(plan) + "\n";
}

void RoundRelay::submit(const RoundPart& part) {
  auto lines = part.lines;
  const auto live = outside_.add_to(lines, part.run);
  auto path = fmt::format("{}/rounds/report?round={}&more={}&live={}", run_path(watch_.run),
                          part.number, !part.is_last, url_escape(join(live, ",")));
  if (part.lag) path += fmt::format("&lag={:.3f}", to_seconds(*part.lag));
  client_.send("POST", path, lines, "application/jsonl", request_timeout);
  with_tracker([&](RoundTracker& tracker) { tracker.mark_sent(part); });
}

}  // namespace canary
