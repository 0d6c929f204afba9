#pragma once

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "common/base/text.hpp"
#include "common/base/worker.hpp"
#include "common/net/http_server.hpp"

// The bounds on one kind of API request: the memory for its bodies, and the length of its queue.
// One key can use up neither for the others. Thread-safe.
namespace canary {

// Beyond `most` there is a reserve, which only a key that holds little can use. `total` and `own`
// include what the key asks for.
constexpr bool is_within_share(std::size_t total, std::size_t own, std::size_t most) {
  return total <= most || (own <= most / 16 && total <= most + most / 4);
}

// Memory for the bodies of one kind of request. Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t bytes) : most_(bytes) {}

  // Taken until the result is destroyed. Null if there is not that much.
  std::shared_ptr<void> take(std::size_t bytes, std::string_view bearer = {}) {
    if (bytes == 0) return use_;
    std::string key(trim(bearer));
    const std::lock_guard lock(use_->mutex);
    const auto own = use_->by_key.contains(key) ? use_->by_key[key] : 0;
    if (!is_within_share(use_->total + bytes, own + bytes, most_)) return nullptr;
    use_->total += bytes;
    use_->by_key[key] += bytes;
    return {use_.get(), [use = use_, key = std::move(key), bytes](void*) {
              const std::lock_guard held(use->mutex);
              use->total -= bytes;
              use->by_key[key] -= bytes;
              if (use->by_key[key] == 0) use->by_key.erase(key);
            }};
  }

 private:
  struct Use {
    std::mutex mutex;
    std::size_t total = 0;
    std::map<std::string, std::size_t> by_key;
  };

  const std::size_t most_;
  std::shared_ptr<Use> use_ = std::make_shared<Use>();
};

struct ApiJob {
  std::shared_ptr<HttpRequest> request;
  Responder respond;
};

// Requests that wait for a thread, and those threads. A request belongs to its connection, so one
// whose client has gone is never begun, and its memory is free at once. Thread-safe.
class Backlog {
 public:
  explicit Backlog(std::size_t most) : most_(most) {}

  // Each thread repeats `step`, and a new job wakes it. Call it before the first push.
  void start(const std::string& name, unsigned threads,
             const std::function<Worker::Delay()>& step) {
    while (workers_.size() < threads) workers_.emplace_back().start(name, step);
  }
  void stop() {
    for (auto& worker : workers_) worker.stop();
  }
  void wake() {
    for (auto& worker : workers_) worker.wake();
  }

  // False if it is full.
  bool push(const ApiJob& job) {
    const std::string key(trim(job.request->bearer));
    std::unique_lock lock(mutex_);
    if (size_ >= most_) forget_clients_that_have_gone();
    auto queue = std::ranges::find(queues_, key, &Queue::key);
    const auto own = queue == queues_.end() ? 0 : queue->jobs.size();
    if (!is_within_share(size_ + 1, own + 1, most_)) return false;
    if (queue == queues_.end()) queue = queues_.insert(queue, {key, {}});
    queue->jobs.emplace_back(job.request, job.respond);
    ++size_;
    lock.unlock();
    wake();
    return true;
  }

  // Takes up to `most`: the oldest of each key in turn.
  std::vector<ApiJob> take(std::size_t most) {
    std::vector<ApiJob> jobs;
    const std::lock_guard lock(mutex_);
    for (; size_ > 0 && jobs.size() < most; --size_) {
      auto& waiting = queues_.front().jobs;
      if (auto request = waiting.front().first.lock())
        jobs.push_back({std::move(request), std::move(waiting.front().second)});
      waiting.pop_front();
      if (waiting.empty()) {
        queues_.pop_front();
      } else {
        queues_.splice(queues_.end(), queues_, queues_.begin());
      }
    }
    return jobs;
  }

 private:
  struct Queue {
    std::string key;
    std::deque<std::pair<std::weak_ptr<HttpRequest>, Responder>> jobs;
  };

  void forget_clients_that_have_gone() {
    for (auto& queue : queues_)
      size_ -= std::erase_if(queue.jobs, [](const auto& one) { return one.first.expired(); });
    queues_.remove_if([](const Queue& queue) { return queue.jobs.empty(); });
  }

  const std::size_t most_;
  std::mutex mutex_;
  std::list<Queue> queues_;  // none is empty, and the first has the next turn
  std::size_t size_ = 0;
  std::list<Worker> workers_;
};

}  // namespace canary
