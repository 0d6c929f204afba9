#include "launcher/check/early_verdict.hpp"

namespace canary {

EarlyVerdict::EarlyVerdict(Client client, std::string run)
    : client_(std::move(client)),
      run_(std::move(run)),
      thread_([this](const std::stop_token& stop) { wait(stop); }) {}

void EarlyVerdict::wait(const std::stop_token& stop) {
  while (!stop.stop_requested() && !is_ready_) {
    try {
      state_ = poll_for_verdict(client_, run_);
      is_ready_ = state_.value.verdict.has_value();
    } catch (const std::exception&) {
      // An error that persists is reported by the launcher's other requests.
      std::this_thread::sleep_for(200ms);
    }
  }
}

}  // namespace canary
