#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <mutex>

#include "common/base/worker.hpp"
#include "common/net/http_server.hpp"

// The bounds on one kind of API request: the memory for its bodies, and the length of its queue.
// Thread-safe.
namespace canary {

// Memory for the bodies of one kind of request. Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t bytes)
      : free_(std::make_shared<std::atomic<std::size_t>>(bytes)) {}

  // Taken until the result is destroyed. Null if there is not that much.
  std::shared_ptr<void> take(std::size_t bytes) {
    for (auto before = free_->load(); before >= bytes;) {
      if (free_->compare_exchange_weak(before, before - bytes))
        return {free_.get(), [free = free_, bytes](void*) { *free += bytes; }};
    }
    return nullptr;
  }

 private:
  std::shared_ptr<std::atomic<std::size_t>> free_;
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
    std::unique_lock lock(mutex_);
    if (waiting_.size() >= most_)
      std::erase_if(waiting_, [](const auto& one) { return one.first.expired(); });
    if (waiting_.size() >= most_) return false;
    waiting_.emplace_back(job.request, job.respond);
    lock.unlock();
    wake();
    return true;
  }

  // Takes the oldest, up to `most`.
  std::vector<ApiJob> take(std::size_t most) {
    std::vector<ApiJob> jobs;
    const std::lock_guard lock(mutex_);
    for (; !waiting_.empty() && jobs.size() < most; waiting_.pop_front()) {
      if (auto request = waiting_.front().first.lock())
        jobs.push_back({std::move(request), std::move(waiting_.front().second)});
    }
    return jobs;
  }

 private:
  const std::size_t most_;
  std::mutex mutex_;
  std::deque<std::pair<std::weak_ptr<HttpRequest>, Responder>> waiting_;
  std::list<Worker> workers_;
};

}  // namespace canary
