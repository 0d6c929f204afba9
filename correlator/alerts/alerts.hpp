#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "common/base/worker.hpp"
#include "correlator/alerts/webhook.hpp"
#include "correlator/store/store.hpp"

// Raises alerts into the outbox and delivers them, on threads of its own. Any number can share a
// database: each alert is raised once, and delivered at least once to each webhook, always with the
// same id. wake() is safe on any thread.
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
  // Returns whether it raised any, or more runs may be waiting.
  bool raise_run_alerts(Transaction& transaction);
  Worker::Delay raise_due();
  Worker::Delay deliver(const Webhook& webhook);

  Store& store_;
  const AlertSettings& settings_;
  Duration working_since_ = boot_clock();
  Duration last_worked_ = working_since_;
  Duration next_review_{};
  std::map<std::string, Duration> swept_since_;  // by run
  std::list<Worker> delivering_;  // one for each webhook, so that a slow one holds up no other
  Worker raising_;
};

}  // namespace canary
