#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

// A background thread that repeats one step until it is stopped. A step that throws does not end
// the thread. The owner calls start() and stop(), and any thread may call wake().
namespace canary {

// Each step returns how long to wait before the next. One that throws is tried again soon, and its
// message is logged once until it recovers.
class Worker {
 public:
  using Delay = std::chrono::milliseconds;

  ~Worker() { stop(); }

  void start(std::string name, std::function<Delay()> step);
  // Waits for the present step to end.
  void stop();

  // Ends the present wait, or the next. Cheap enough to call for every packet.
  void wake();

 private:
  void run(const std::string& name, const std::function<Delay()>& step);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> woken_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace canary
