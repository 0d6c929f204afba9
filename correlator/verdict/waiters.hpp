#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "common/base/worker.hpp"
#include "correlator/store/store.hpp"

// Holds the API requests that wait for a verdict. One thread and one query serve all of them.
// Thread-safe.
namespace canary {

class VerdictWaiters {
 public:
  explicit VerdictWaiters(Store& store);

  // Gets a transaction to read the verdict in, which all waiters share. Gets null at the limit, or
  // if the key has been revoked.
  using Done = std::function<void(Transaction*)>;

  // Calls `done` once the run has a verdict, from any correlator, or after `limit`. The wait
  // is forgotten when `client` goes, so there are no more waits than connections. Throws a Refusal
  // if the key has too many.
  void add(const std::string& run, Duration limit, std::int64_t key, std::weak_ptr<void> client,
           Done done);
  void wake() { worker_.wake(); }
  // No call is made after this.
  void stop() { worker_.stop(); }

 private:
  struct Wait {
    Duration until;
    std::int64_t key = 0;
    std::weak_ptr<void> client;
    Done done;
  };
  Worker::Delay step();
  // Returns whether it left any for their next turn.
  bool answer_decided(const std::set<std::string>& runs, const std::set<std::int64_t>& keys);
  std::vector<Wait> take(const std::function<bool(const std::string& run, const Wait&)>& is_over);

  Store& store_;
  std::mutex mutex_;
  std::multimap<std::string, Wait> waiting_;
  std::map<std::int64_t, int> waits_by_key_;
  Worker worker_;
};

}  // namespace canary
