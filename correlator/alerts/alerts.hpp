#pragma once

#include <atomic>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "common/base/worker.hpp"
#include "correlator/alerts/webhook.hpp"
#include "correlator/runs/runs.hpp"
#include "correlator/store/store.hpp"

// Raises alerts into the outbox and delivers them, on threads of its own. Any number can share a
// database: each alert is raised once, and always has the same id. Each webhook gets it at least
// once, or a summary that counts it. A damaged run harms no other. wake() is safe on any thread.
namespace canary {

struct AlertSettings {
  std::vector<Webhook> webhooks;
  std::string dashboard_url;
};

class Alerts {
 public:
  Alerts(Store& store, const AlertSettings& settings) : store_(store), settings_(settings) {}

  void start();
  // There is new evidence, or a new verdict.
  void wake() { raising_.wake(); }

 private:
  void note_webhooks();
  void wake_deliveries();
  // Whether to wait for more of the run's tokens.
  bool is_gathering(const RunActivity& activity);
  Worker::Delay raise_for_runs();
  Worker::Delay raise_for_conditions();

  Store& store_;
  const AlertSettings& settings_;
  std::atomic<bool> has_noted_webhooks_ = false;
  Duration working_since_ = boot_clock();
  Duration last_worked_ = working_since_;
  std::map<std::string, Duration> gathering_since_;  // by run
  std::list<Worker> delivering_;  // one for each webhook, so that a slow one holds up no other
  Worker raising_;
  Worker reviewing_;
  Worker trimming_;
};

}  // namespace canary
