#include "correlator/verdict/waiters.hpp"

#include <algorithm>

#include "correlator/refusal.hpp"

namespace canary {
namespace {

// Half of the API's connections.
constexpr int max_waits_of_a_key = 2048;
// Keys take turns, so that one's many requests do not stand before another's.
constexpr int answers_in_a_turn = 32;

struct DecidedRuns {
  std::set<std::string> runs;
  std::set<std::int64_t> keys;  // those that are not revoked
  CANARY_FIELDS(runs, keys)
};

}  // namespace

VerdictWaiters::VerdictWaiters(Store& store) : store_(store) {
  worker_.start("waits", [this] { return step(); });
}

void VerdictWaiters::add(const std::string& run, Duration limit, std::int64_t key,
                         std::weak_ptr<void> client, Done done) {
  const std::lock_guard lock(mutex_);
  if (waits_by_key_[key] >= max_waits_of_a_key)
    throw Refusal(503, "Too many requests of this key are waiting for verdicts.\nTry again.");
  ++waits_by_key_[key];
  if (waiting_.empty()) wake();
  waiting_.emplace(run, Wait{boot_clock() + limit, key, std::move(client), std::move(done)});
}

Worker::Delay VerdictWaiters::step() {
  std::set<std::string> runs;
  std::set<std::int64_t> keys;
  const auto now = boot_clock();
  const auto over = take([&](const std::string& run, const Wait& wait) {
    if (wait.client.expired() || wait.until <= now) return true;
    runs.insert(run);
    keys.insert(wait.key);
    return false;
  });
  for (const auto& wait : over) wait.done(nullptr);
  if (runs.empty()) return 1h;
  try {
    return answer_decided(runs, keys) ? 0ms : 100ms;
  } catch (const DatabaseUnavailable&) {
    return 100ms;  // it may be back before they time out
  }
}

bool VerdictWaiters::answer_decided(const std::set<std::string>& runs,
                                    const std::set<std::int64_t>& keys) {
  auto transaction = store_.begin();
  const auto decided =
      transaction.get<DecidedRuns>("decided_among", {to_json(runs), to_json(keys)});
  std::map<std::int64_t, int> counts;  // by key
  const auto answered = take([&](const std::string& run, const Wait& wait) {
    return decided.runs.contains(run) && ++counts[wait.key] <= answers_in_a_turn;
  });
  for (const auto& wait : answered)
    wait.done(decided.keys.contains(wait.key) ? &transaction : nullptr);
  return std::ranges::any_of(counts, [](auto& count) { return count.second > answers_in_a_turn; });
}

std::vector<VerdictWaiters::Wait> VerdictWaiters::take(
    const std::function<bool(const std::string&, const Wait&)>& is_over) {
  std::vector<Wait> taken;
  const std::lock_guard lock(mutex_);
  for (auto wait = waiting_.begin(); wait != waiting_.end();) {
    const auto one = wait++;
    if (!is_over(one->first, one->second)) continue;
    if (--waits_by_key_[one->second.key] == 0) waits_by_key_.erase(one->second.key);
    taken.push_back(std::move(waiting_.extract(one).mapped()));
  }
  return taken;
}

}  // namespace canary
