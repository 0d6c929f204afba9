#include "correlator/verdict/waiters.hpp"

namespace canary {
namespace {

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
    answer_decided(runs, keys);
  } catch (const DatabaseUnavailable&) {
    return 100ms;  // it may be back before they time out
  }
  return 100ms;
}

void VerdictWaiters::answer_decided(const std::set<std::string>& runs,
                                    const std::set<std::int64_t>& keys) {
  auto transaction = store_.begin();
  const auto decided =
      transaction.get<DecidedRuns>("decided_among", {to_json(runs), to_json(keys)});
  for (const auto& wait : take([&](auto& run, auto&) { return decided.runs.contains(run); }))
    wait.done(decided.keys.contains(wait.key) ? &transaction : nullptr);
}

std::vector<VerdictWaiters::Wait> VerdictWaiters::take(
    const std::function<bool(const std::string&, const Wait&)>& is_over) {
  std::vector<Wait> taken;
  const std::lock_guard lock(mutex_);
  for (auto wait = waiting_.begin(); wait != waiting_.end();) {
    const auto one = wait++;
    if (is_over(one->first, one->second))
      taken.push_back(std::move(waiting_.extract(one).mapped()));
  }
  return taken;
}

}  // namespace canary
