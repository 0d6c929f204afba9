#include "correlator/verdict/waits.hpp"

#include <nlohmann/json.hpp>
#include <set>

namespace canary {

Waits::Waits(Store& store) : store_(store) {
  worker_.start("waits", [this] { return step(); });
}

void Waits::add(const std::string& run, Duration limit, std::weak_ptr<void> client,
                std::function<void()> done) {
  const std::lock_guard lock(mutex_);
  if (waits_.empty()) wake();
  waits_.emplace(run, Wait{boot_clock() + limit, std::move(client), std::move(done)});
}

Worker::Rest Waits::step() {
  std::set<std::string> runs;
  std::unique_lock lock(mutex_);
  std::erase_if(waits_, [](const auto& entry) { return entry.second.client.expired(); });
  for (const auto& [run, wait] : waits_) runs.insert(run);
  lock.unlock();
  if (runs.empty()) return 1h;

  try {
    runs = store_.run("decided_among", {dump_json(runs)}).get<std::set<std::string>>();
  } catch (const DatabaseAway&) {
    runs.clear();  // it may be back before they time out
  }
  const auto now = boot_clock();
  lock.lock();
  for (auto wait = waits_.begin(); wait != waits_.end();) {
    const bool over = runs.contains(wait->first) || wait->second.until <= now;
    if (over) wait->second.done();
    wait = over ? waits_.erase(wait) : std::next(wait);
  }
  return 100ms;
}

}  // namespace canary
