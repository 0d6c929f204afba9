#pragma once

#include <string>

#include "common/base/worker.hpp"
#include "correlator/alerts/webhook.hpp"

// Takes alerts from the outbox to a webhook. Those about one subject go in order, since the next is
// claimed only once the one before has left the outbox. It blocks, and any number of threads and
// correlators may call it.
namespace canary {

// Posts one alert, if any is due. Returns how long to wait before the next call.
Worker::Delay deliver_next(Store& store, const Webhook& webhook, const std::string& dashboard);

}  // namespace canary
