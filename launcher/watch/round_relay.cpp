#include "launcher/watch/round_relay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "common/model/report/markers.hpp"
#include "common/model/report/report_reader.hpp"
#include "common/model/watch/rounds.hpp"
#include "common/model/watch/watch_summary.hpp"

namespace canary {
namespace {

constexpr auto request_timeout = 10s;
constexpr auto first_request_timeout = 60s;  // no later round can replace the first
constexpr Worker::Delay retry_interval = 500ms;
// The first round after an outage may begin before the server's controls do.
constexpr Duration second_round_after_outage = 2s;
// How late a round may be before the probe gets a local one.
constexpr Duration grace_for_round = 1s;

// Keeps to the pace, and makes up for a delay by at most half an interval.
Duration next_turn(const Plan& watch, Duration due, Duration now) {
  const auto every = from_seconds(watch.every);
  return std::max(due + every, now + every / 2);
}

}  // namespace

RoundRelay::RoundRelay(const Client& client, const Plan& watch, ProbeKind probe,
                       const ProbePrograms& installed, std::stop_source stop)
    : stop_(std::move(stop)),
      fetching_client_(client.clone(stop_.get_token())),
      submitting_client_(client.clone(stop_.get_token())),
      watch_(watch),
      first_id_(id_of_round(watch, 1)),
      outside_(watch),
      input_(std::string(stay_open_marker) + "\n") {
  if (probe == ProbeKind::shell) programs_ = available_probes(installed, fetching_client_);
  fetch_at_ = boot_clock();
  api::RoundReply first;
  Duration asked_at{};
  retry_during_outage([&] {
    asked_at = boot_clock();
    first = fetching_client_.post<api::RoundReply>(run_path(watch_.run) + "/rounds", "{}",
                                                   first_request_timeout);
  });
  // Only the first round has the lock and the full set of checks, so a watch cannot start later.
  if (first.round != 1)
    throw std::runtime_error("the server's first reply was lost.\nStart the watch again.");
  accept_round(first, asked_at);
  controls_.emplace_back(first.controls);
  if (probe == ProbeKind::shell) loader_.emplace(first.plan, programs_);
  fetcher_.start("rounds", [this] { return fetch_step(); });
  submitter_.start("results", [this] { return submit_step(); });
}

std::string RoundRelay::take_input() {
  const std::lock_guard lock(mutex_);
  queue_local_round_if_due(boot_clock());
  return loader_ && !loader_->is_loaded() ? loader_->take_input() : std::exchange(input_, {});
}

void RoundRelay::take_output(std::string_view line) {
  if (loader_) loader_->take_output(std::string(line) + "\n");
  with_tracker([&](RoundTracker& tracker) {
    tracker.take_output(line, boot_clock(), [&](const std::string& id, const ProbeResult& result) {
      return note_if_leak(id, result);
    });
  });
  fetcher_.wake();
  submitter_.wake();
}

void RoundRelay::throw_if_refused() {
  const std::lock_guard lock(mutex_);
  if (refusal_) std::rethrow_exception(refusal_);
}

RoundSupply RoundRelay::supply() {
  const std::lock_guard lock(mutex_);
  return supply_;
}

void RoundRelay::end(Ending ending, Duration ended_at) {
  stop_rounds();
  const std::lock_guard lock(mutex_);
  end_ = {ending, ended_at};
  submitter_.wake();
}

Worker::Delay RoundRelay::fetch_step() {
  std::unique_lock lock(mutex_);
  if (stopped_rounds_ || refusal_) return 1h;
  const auto now = boot_clock();
  if (now < fetch_at_) return std::chrono::ceil<Worker::Delay>(fetch_at_ - now);
  if (!tracker_.has_room(watch_, now)) return 50ms;
  lock.unlock();
  try {
    fetch();
  } catch (const ApiError& error) {
    lock.lock();
    note_if_refusal(error);
    supply_.is_late = true;
    supply_.trouble_at = boot_clock();
    supply_.error = error.what();
    fetch_at_ = boot_clock() + retry_interval;
  }
  return 0ms;
}

void RoundRelay::fetch() {
  const auto asked_at = boot_clock();
  const auto reply = fetching_client_.post<api::RoundReply>(run_path(watch_.run) + "/rounds", "{}",
                                                            request_timeout);
  if (stopped_rounds_) return;
  with_tracker([&](RoundTracker& /*tracker*/) { accept_round(reply, asked_at); });
  controls_.emplace_back(reply.controls);
  if (std::ssize(controls_) > rounds_at_once(watch_)) controls_.pop_front();
}

void RoundRelay::accept_round(const api::RoundReply& reply, Duration asked_at) {
  for (auto lost = supply_.count + 1; lost < reply.round; ++lost)
    tracker_.skip(lost, id_of_round(watch_, lost));
  queue_round(reply.round, reply.plan, asked_at);
  waived_ = reply.waived;
  const auto now = boot_clock();
  supply_ = {.count = reply.round,
             .issued_at = now,
             .trouble_at = supply_.trouble_at,
             .is_recovering = supply_.is_late && !supply_.is_recovering};
  fetch_at_ = next_turn(watch_, fetch_at_, now);
  if (supply_.is_recovering) fetch_at_ = std::min(fetch_at_, now + second_round_after_outage);
  local_round_at_ = fetch_at_ + grace_for_round;
}

// The listener records whatever the server does, so a local round's tokens are not lost.
void RoundRelay::queue_local_round_if_due(Duration now) {
  if (stopped_rounds_ || now < local_round_at_ - grace_for_round) return;
  if (!tracker_.has_room(watch_, now)) {
    // The server is not asked while there is no room, so its time starts when there is.
    if (!supply_.is_late) local_round_at_ = now + grace_for_round;
    return;
  }
  if (now < local_round_at_) return;
  const auto number = first_local_round + local_rounds_made_++ % local_rounds;
  queue_round(number, plan_of_round(watch_, number), now);
  supply_.is_late = true;
  supply_.trouble_at = now;
  local_round_at_ = next_turn(watch_, local_round_at_, now);
}

void RoundRelay::queue_round(std::uint32_t number, const Plan& plan, Duration asked_at) {
  tracker_.open(number, plan, asked_at);
  input_ += to_json(plan) + "\n";
}

bool RoundRelay::note_if_leak(const std::string& id, ProbeResult result) {
  const auto check = std::ranges::find(watch_.checks, id, &Check::id);
  if (check == watch_.checks.end() || std::ranges::count(waived_, id) > 0) return false;
  if (check->target == Expectation::deny && !result.responses.empty() && has_outside_view_) {
    // As for the server, the target's reply to this machine tells it from a gateway. Until
    // that has come, fewer results show a leak.
    auto lines = report_line(watch_.run, id, result);
    add_outside_view(lines, watch_.run);
    result.outside = std::get<Report>(parse_report(lines, watch_.run))[id].outside;
  }
  if (!shows_a_leak(*check, watch_.policy, result)) return false;
  leaks_.try_emplace(id, std::move(result));
  return true;
}

Worker::Delay RoundRelay::submit_step() {
  using enum RoundTracker::Closing;
  std::unique_lock lock(mutex_);
  if (has_ended_ || refusal_) return 1h;
  const auto end = end_;
  const auto while_open = stopped_rounds_ ? none : finished;
  const auto due = tracker_.parts_due(boot_clock(), end ? all : while_open);
  lock.unlock();
  try {
    for (const auto& part : due) submit(part);
    if (!end) return 1s;
    end_watch(submitting_client_, watch_.run,
              {.probe_lost = end->first == Ending::probe_lost,
               .ago = to_seconds(boot_clock() - end->second),
               .not_covered = end->first == Ending::not_covered});
    has_ended_ = true;
  } catch (const ApiError& error) {
    lock.lock();
    note_if_refusal(error);
  }
  return retry_interval;
}

void RoundRelay::submit(const RoundPart& part) {
  auto lines = part.lines;
  const auto live = add_outside_view(lines, part.run);
  auto path = fmt::format("{}/rounds/report?round={}&more={}&live={}", run_path(watch_.run),
                          part.number, !part.is_last, url_escape(join(live, ",")));
  if (part.lag) path += fmt::format("&lag={:.3f}", to_seconds(*part.lag));
  submitting_client_.send("POST", path, lines, "application/jsonl", request_timeout);
  with_tracker([&](RoundTracker& tracker) { tracker.mark_sent(part); });
}

std::vector<std::string> RoundRelay::add_outside_view(std::string& lines, const std::string& run) {
  const std::lock_guard lock(outside_mutex_);
  auto live = outside_.add_to(lines, run);
  has_outside_view_ = true;
  return live;
}

// At 409 the watch has ended, and the probe goes on until the verdict comes.
void RoundRelay::note_if_refusal(const ApiError& error) {
  if (!error.is_transient() && error.status != 429 && error.status != 409)
    refusal_ = std::make_exception_ptr(error);
}

}  // namespace canary
