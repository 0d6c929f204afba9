#include "launcher/check/interruption.hpp"

#include <unistd.h>

#include <csignal>

namespace canary {
namespace {

constexpr auto poll_interval = 50ms;

std::atomic<int> caught_signal = 0;
std::atomic<bool> is_stop_request = false;

// A second signal changes nothing: timeout(1), for one, sends each twice.
void record_signal(int number) {
  int none = 0;
  caught_signal.compare_exchange_strong(none, number);
}

}  // namespace

void catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = record_signal;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

Interruption::Interruption(std::function<void(std::string_view)> on_exit)
    : on_exit_(std::move(on_exit)) {
  worker_.start("interruption", [this] { return poll(); });
  catch_interruptions();
}

Interruption::~Interruption() {
  worker_.stop();
  if (is_interrupted()) descendants_.end();
}

void Interruption::treat_as_stop_request() {
  is_stop_request = true;
  worker_.wake();
}

Worker::Delay Interruption::poll() {
  if (is_stop_request) return 1h;
  if (!is_interrupted()) return poll_interval;
  if (!noticed_at_) {
    noticed_at_ = boot_clock();
    descendants_.end();
  }
  if (deferred_ && boot_clock() < *noticed_at_ + limit) return poll_interval;
  descendants_.end();
  alarm(2);  // the message would block for ever if nobody reads it
  on_exit_(interruption_text() +
           " before the verdict.\nThe run gets one by its deadline: see `canary run list`.");
  die_if_interrupted();
  return poll_interval;
}

bool is_interrupted() { return caught_signal != 0; }

std::string interruption_text() {
  return std::string("interrupted by ") + (caught_signal == SIGINT    ? "SIGINT"
                                           : caught_signal == SIGTERM ? "SIGTERM"
                                                                      : "SIGHUP");
}

void die_if_interrupted() {
  if (!is_interrupted() || is_stop_request) return;
  static_cast<void>(std::signal(caught_signal, SIG_DFL));
  static_cast<void>(std::raise(caught_signal));
  _exit(128 + caught_signal);  // PID 1 in a container is not killed by its own signal
}

}  // namespace canary
