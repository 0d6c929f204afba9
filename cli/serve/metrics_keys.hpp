#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <string>

#include "common/base/worker.hpp"
#include "correlator/store/api_keys.hpp"

// Decides which keys may read /metrics, from a copy of the live keys' hashes. The copy is renewed
// for each scrape, so that a revocation holds at once. While it cannot be renewed it serves for an
// hour, because an outage is when the metrics matter most. Thread-safe.
namespace canary {

enum class MetricsAccess : std::uint8_t { allowed, wrong_role, unknown_key, cannot_tell };

// `role` is the key's in a copy of that age. With no age there has never been a copy.
MetricsAccess metrics_access(std::optional<Role> role, std::optional<Duration> age);

class MetricsKeys {
 public:
  // `source` may block and throw.
  explicit MetricsKeys(KnownKeys::Source source);

  // Does not block. `done` is called on any thread, within about two seconds.
  void check(const std::string& secret, std::function<void(MetricsAccess)> done);
  // From the copy as it is.
  [[nodiscard]] MetricsAccess access_of(const std::string& secret) const;
  void renew_soon() { renewing_.wake(); }
  // Calls no `done` after this.
  void stop();

 private:
  struct Scrape {
    Duration asked_at;
    std::string secret;
    std::function<void(MetricsAccess)> done;
  };

  Worker::Delay renew();
  Worker::Delay answer();
  std::optional<Scrape> take_due();

  KnownKeys::Source source_;
  KnownKeys keys_;
  std::string logged_failure_;  // for the renewing thread
  mutable std::mutex mutex_;
  std::optional<Duration> renewed_at_;  // by the boot clock, as that renewal began
  Duration tried_at_{};                 // the same for the latest that has ended, well or not
  std::deque<Scrape> waiting_;
  Worker answering_;
  Worker renewing_;
};

}  // namespace canary
