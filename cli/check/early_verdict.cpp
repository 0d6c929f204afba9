#include "cli/check/early_verdict.hpp"

namespace canary {

EarlyVerdict::EarlyVerdict(Client client, std::string run)
    : client_(std::move(client)),
      run_(std::move(run)),
      waiting_([this](const std::stop_token& stop) { wait(stop); }) {}

void EarlyVerdict::wait(const std::stop_token& stop) {
  while (!stop.stop_requested() && !has_come_) {
    try {
      state_ = poll_for_verdict(client_, run_);
      has_come_ = state_.value.verdict.has_value();
    } catch (const std::exception&) {  // the launcher's other calls tell of what lasts
      std::this_thread::sleep_for(200ms);
    }
  }
}

}  // namespace canary
