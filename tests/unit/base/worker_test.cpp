#include "common/base/worker.hpp"

#include <gtest/gtest.h>

#include "common/base/time.hpp"

namespace canary {
namespace {

TEST(Worker, WaitsAfterAFailureHoweverOftenItIsWoken) {
  std::atomic<int> steps = 0;
  const auto began = boot_clock();
  Worker worker;
  worker.start("failing", [&]() -> Worker::Delay {
    ++steps;
    throw std::runtime_error("away");
  });
  while (steps < 3) worker.wake();
  EXPECT_GE(boot_clock() - began, 400ms);
}

}  // namespace

}  // namespace canary
