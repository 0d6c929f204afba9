#include "cli/serve/metrics_keys.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "common/base/log.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

constexpr auto longest_use_of_copy = 1h;
constexpr auto renewal_interval = 5s;
// Anyone can ask for a renewal, and each costs the database a query.
constexpr auto min_renewal_spacing = 100ms;
// Well within the 10 s that Prometheus gives a scrape.
constexpr auto longest_wait_for_renewal = 2s;
constexpr std::size_t max_scrapes_waiting = 256;

}  // namespace

MetricsAccess metrics_access(std::optional<Role> role, std::optional<Duration> age) {
  if (!age || *age > longest_use_of_copy) return MetricsAccess::cannot_tell;
  if (!role) return MetricsAccess::unknown_key;
  const bool may_read = role == Role::metrics || role == Role::read || role == Role::admin;
  return may_read ? MetricsAccess::allowed : MetricsAccess::wrong_role;
}

MetricsKeys::MetricsKeys(KnownKeys::Source source) : source_(std::move(source)) {
  answering_.start("scrapes", [this] { return answer(); });
  renewing_.start("metrics keys", [this] { return renew(); });
}

void MetricsKeys::stop() { answering_.stop(); }

MetricsAccess MetricsKeys::access_of(const std::string& secret) const {
  const auto role = keys_.role_of(trim(secret));
  const std::lock_guard lock(mutex_);
  return metrics_access(role,
                        renewed_at_ ? std::optional(boot_clock() - *renewed_at_) : std::nullopt);
}

void MetricsKeys::check(const std::string& secret, std::function<void(MetricsAccess)> done) {
  std::unique_lock lock(mutex_);
  if (waiting_.size() >= max_scrapes_waiting) {
    // A flood keeps the copy fresh, and must not keep out a scrape with a good key.
    lock.unlock();
    return done(access_of(secret));
  }
  waiting_.push_back({boot_clock(), secret, std::move(done)});
  renewing_.wake();
  answering_.wake();
}

Worker::Delay MetricsKeys::renew() {
  const auto begun = boot_clock();
  std::optional<std::string> failure;
  try {
    keys_.refresh(source_);
    logged_failure_.clear();
  } catch (const std::exception& error) {
    failure = split(error.what(), '\n').front();
  }
  std::unique_lock lock(mutex_);
  tried_at_ = begun;
  if (!failure) renewed_at_ = begun;
  const bool is_awaited = !waiting_.empty();
  lock.unlock();
  answering_.wake();
  if (failure && is_awaited && std::exchange(logged_failure_, *failure) != *failure)
    log_warning("cannot look up the keys for /metrics: {}", *failure);
  std::this_thread::sleep_for(min_renewal_spacing);
  return renewal_interval;
}

std::optional<MetricsKeys::Scrape> MetricsKeys::take_due() {
  const std::lock_guard lock(mutex_);
  const auto due = std::max<Duration>(tried_at_, boot_clock() - longest_wait_for_renewal);
  if (waiting_.empty() || waiting_.front().asked_at > due) return std::nullopt;
  auto scrape = std::move(waiting_.front());
  waiting_.pop_front();
  return scrape;
}

Worker::Delay MetricsKeys::answer() {
  while (const auto scrape = take_due()) scrape->done(access_of(scrape->secret));
  const std::lock_guard lock(mutex_);
  return waiting_.empty() ? Worker::Delay(1h) : min_renewal_spacing;
}

}  // namespace canary
