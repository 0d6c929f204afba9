#include "common/base/worker.hpp"

#include "common/base/log.hpp"

namespace canary {
namespace {

constexpr Worker::Delay retry_after(250);

// "Failed after 3 ms" and "after 4 ms" are one failure.
std::string without_digits(std::string message) {
  std::erase_if(message, [](char letter) { return letter >= '0' && letter <= '9'; });
  return message + ".";
}

}  // namespace

void Worker::start(std::string name, std::function<Delay()> step) {
  thread_ =
      std::thread([this, name = std::move(name), step = std::move(step)] { run(name, step); });
}

void Worker::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Worker::wake() {
  if (woken_ || woken_.exchange(true)) return;
  const std::lock_guard lock(mutex_);
  changed_.notify_one();
}

void Worker::run(const std::string& name, const std::function<Delay()>& step) {
  std::string failure;
  for (;;) {
    woken_ = false;
    Delay delay{};
    try {
      delay = step();
      if (!failure.empty()) log_info("{}: working again", name);
      failure.clear();
    } catch (const std::exception& error) {
      // Set here: g++ 12 at -O2 drops a value that is stored before the call that throws.
      delay = retry_after;
      auto kind = without_digits(error.what());
      if (failure != kind) log_warning("{}: {}", name, error.what());
      failure = std::move(kind);
    }
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, delay, [&] { return stopping_ || (woken_ && failure.empty()); });
    if (stopping_) return;
  }
}

}  // namespace canary
