#include "correlator/verdict/waits.hpp"

#include <nlohmann/json.hpp>

namespace canary {

Waits::Waits(Store& store) : store_(store) {
  worker_.start("waits", [this] { return step(); });
}

void Waits::add(const std::string& run, Duration limit, std::int64_t key,
                std::weak_ptr<void> client, Done done) {
  const std::lock_guard lock(mutex_);
  if (waits_.empty()) wake();
  waits_.emplace(run, Wait{boot_clock() + limit, key, std::move(client), std::move(done)});
}

Worker::Rest Waits::step() {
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
  } catch (const DatabaseAway&) {
    return 100ms;  // it may be back before they time out
  }
  return 100ms;
}

void Waits::answer_decided(const std::set<std::string>& runs, const std::set<std::int64_t>& keys) {
  auto transaction = store_.begin();
  const auto found = transaction.run("decided_among", {dump_json(runs), dump_json(keys)});
  const auto decided = found.at("runs").get<std::set<std::string>>();
  const auto good_keys = found.at("keys").get<std::set<std::int64_t>>();
  for (const auto& wait : take([&](auto& run, auto&) { return decided.contains(run); }))
    wait.done(good_keys.contains(wait.key) ? &transaction : nullptr);
}

std::vector<Waits::Wait> Waits::take(
    const std::function<bool(const std::string&, const Wait&)>& is_over) {
  std::vector<Wait> taken;
  const std::lock_guard lock(mutex_);
  for (auto wait = waits_.begin(); wait != waits_.end();) {
    const auto one = wait++;
    if (is_over(one->first, one->second)) taken.push_back(std::move(waits_.extract(one).mapped()));
  }
  return taken;
}

}  // namespace canary
