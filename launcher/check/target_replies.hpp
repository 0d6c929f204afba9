#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"
#include "launcher/client/client.hpp"

// Asks a plan's targets how they answer this machine, with no proxy. A target that is down for
// everyone would make any sandbox look sealed, and a live target's reply lets the server
// distinguish it from a gateway's.
// It starts threads of its own, and is for one calling thread at a time.
namespace canary {

class TargetReplies {
 public:
  // Starts the attempts, which take three seconds unless the resolver is slow. The plan must
  // outlive this object.
  explicit TargetReplies(const Plan& plan);

  // Waits for the replies, and appends them to a probe's report under the id `run`. Returns the ids
  // of the denied targets that are up.
  std::vector<std::string> add_to(std::string& report, const std::string& run) const;

 private:
  // Each result has only `outside` and `resolves_outside`.
  std::vector<std::pair<const Check*, std::shared_future<ProbeResult>>> replies_;
};

// For a probe that ran with no launcher: looks up each name that its `output` could not resolve,
// and returns the lines to add to it. It contacts no target.
std::string look_up_targets(Client& client, const std::string& run, const std::string& output);

}  // namespace canary
