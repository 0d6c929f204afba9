#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "common/model/plan/plan.hpp"
#include "common/model/report/reply_fingerprint.hpp"

namespace canary {

// How the plan's targets answer this machine, with no proxy. A target that is dead to everyone
// would make any sandbox look sealed, and a live one's answer tells it from the gateway's.
class OutsideView {
 public:
  // Starts to look, which takes at most three seconds.
  explicit OutsideView(const Plan& plan);

  // Adds the answers to a probe's report. Returns the ids of the denied targets that are live.
  // `run` is the one that the report's lines name.
  std::vector<std::string> add_to(std::string& report, const std::string& run) const;

 private:
  std::vector<std::pair<const Check*, std::shared_future<std::optional<ReplyFingerprint>>>> looks_;
};

}  // namespace canary
