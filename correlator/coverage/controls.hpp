#pragma once

#include <atomic>
#include <future>
#include <list>
#include <map>
#include <mutex>

#include "common/base/network_namespace.hpp"
#include "common/base/worker.hpp"
#include "correlator/coverage/control_delivery.hpp"
#include "correlator/coverage/fleet.hpp"
#include "correlator/store/store.hpp"

// Sends rounds of controls, one to each endpoint: every second while a run is open, every two while
// any go missing, and otherwise every seven. All runs share them. Thread-safe.
namespace canary {

class Controls {
 public:
  Controls(Store& store, const FleetSettings& fleet, ControlRoute route);

  ~Controls() { worker_.stop(); }

  void start();
  // Asks for a round within a tenth of a second.
  void hurry();
  // Asks for a round at once, unless another window has just ended.
  void follow_window();
  // A sandbox's resolver has taken a query. For a while, rounds go through the system's resolver
  // for a .test zone too. Otherwise such a zone's names are never sent there.
  void want_resolver();
  // Keeps the rounds a second apart, because a run is open here or at another correlator.
  void keep_up();
  // Returns once a round is on its way that is at most `age` old. Throws DatabaseUnavailable.
  void send_round(Duration age);

  [[nodiscard]] std::uint64_t sent() const { return sent_; }

  static constexpr Duration min_spacing = 100ms;

 private:
  Worker::Delay step();
  std::vector<Endpoint> targets(const Announcement& fleet);
  void deliver(const std::vector<Control>& round);
  // Returns whether any are still on their way.
  bool store_answers();

  Store& store_;
  const FleetSettings& fleet_;
  const ControlRoute route_;
  const std::string network_ = network_namespace_id();
  std::atomic<bool> hurried_ = false;
  std::atomic<bool> follows_window_ = false;
  std::atomic<Duration> resolver_wanted_until_{0s};
  Duration next_extra_round_{};
  std::atomic<Duration> last_round_{-1h};
  std::atomic<Duration> interval_{1s};
  std::atomic<std::uint64_t> sent_ = 0;
  std::mutex mutex_;
  std::mutex progress_mutex_;                     // for in_flight_ and answers_
  std::map<std::string, std::string> in_flight_;  // the endpoint of each, by its id
  std::map<std::string, ControlAnswer> answers_;  // that are not yet stored, by id
  Worker worker_;
  std::list<std::future<void>> rounds_;
};

}  // namespace canary
