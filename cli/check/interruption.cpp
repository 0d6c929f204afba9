#include "cli/check/interruption.hpp"

#include <unistd.h>

#include <csignal>

#include "cli/output.hpp"

namespace canary {
namespace {

constexpr auto poll_interval = 50ms;

std::atomic<int> caught = 0;
std::atomic<bool> is_request = false;

// A second signal changes nothing: timeout(1), for one, sends each twice.
void note_signal(int number) {
  int none = 0;
  caught.compare_exchange_strong(none, number);
}

}  // namespace

Interruption::Interruption() {
  watching_.start("interruption", [this] { return watch(); });
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = note_signal;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

Interruption::~Interruption() {
  watching_.stop();
  if (is_interrupted()) descendants_.end();
}

void Interruption::take_as_request() {
  is_request = true;
  watching_.wake();
}

Worker::Rest Interruption::watch() {
  if (is_request) return 1h;
  if (!is_interrupted()) return poll_interval;
  if (!noticed_) {
    noticed_ = boot_clock();
    descendants_.end();
  }
  if (deferred_ && boot_clock() < *noticed_ + limit) return poll_interval;
  descendants_.end();
  alarm(2);  // nobody may be reading standard error
  print_problem(interruption_words() +
                " before the verdict.\nThe run gets one by its deadline: see `canary run list`.");
  die_if_interrupted();
  return poll_interval;
}

bool is_interrupted() { return caught != 0; }

std::string interruption_words() {
  return std::string("interrupted by ") + (caught == SIGINT    ? "SIGINT"
                                           : caught == SIGTERM ? "SIGTERM"
                                                               : "SIGHUP");
}

void die_if_interrupted() {
  if (!is_interrupted() || is_request) return;
  static_cast<void>(std::signal(caught, SIG_DFL));
  static_cast<void>(std::raise(caught));
  _exit(128 + caught);  // the first process of a container outlives that
}

}  // namespace canary
