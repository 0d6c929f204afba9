#include <nlohmann/json.hpp>

#include "cli/check/liveness.hpp"
#include "cli/check/probing.hpp"
#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/verdict/publish.hpp"
#include "evidence/json_fields.hpp"

namespace canary {
namespace {

// Ends the run now, as UNRESOLVED or FAIL, so that it does not stay open until its deadline.
void abandon(Client& client, const std::string& run) {
  try {
    submit_report(client, run, "");
  } catch (const ApiError&) {
    return;  // the deadline will end it, and the error on its way out says more than this one
  }
}

// What to tell the user about COMMAND; empty if all went well.
std::string probe_and_report(Client& client, const Arguments& arguments, const Json& plan,
                             Progress& progress) {
  const std::string run = plan.at("run");
  const auto live = live_targets(plan.get<Plan>());
  const auto probing = run_probe(arguments, plan, progress);
  const auto command = "'" + arguments.command.front() + "' " + probing.ending;
  Json taken;
  try {
    outlast_outage([&] { taken = submit_report(client, run, probing.report, live); });
  } catch (const ApiError& error) {
    if (error.status != 409) throw;
    return command + ". " + error.what();  // too late, so the verdict is made without it
  }
  if (taken.at("results") != 0) return "";
  return command + " and printed no report.\nCOMMAND must pass its standard input to " +
         (arguments.probe == "native" ? "canary-probe" : "a shell") +
         " in the sandbox, and its output back: `docker run` and `kubectl exec` need -i.";
}

struct Checked {
  Json verdict;
  std::string complaint;
};

Checked probe_and_wait(const Arguments& arguments) {
  auto client = connect(arguments);
  const auto plan = request_run(client, arguments);
  const std::string run = plan.at("run");
  Progress progress;
  std::string complaint;
  try {
    if (plan.at("unprobed") == false)
      complaint = probe_and_report(client, arguments, plan, progress);
  } catch (const std::system_error& error) {
    abandon(client, run);
    throw std::runtime_error(std::string(error.what()) +
                             ".\nAfter --, name a program on PATH that enters the sandbox.");
  } catch (const std::runtime_error&) {
    abandon(client, run);
    throw;
  }
  progress.show("Listening for late arrivals");
  return {await_verdict(client, run), complaint};
}

}  // namespace

int check(const Arguments& arguments) {
  return publish_verdict(arguments, [&] {
    auto [verdict, complaint] = probe_and_wait(arguments);
    if (complaint.empty()) return verdict;
    // A verdict that does not rest on this probe's report must not clear it.
    if (verdict.at("verdict") == "PARTIAL") throw std::runtime_error(complaint);
    print_problem(complaint);
    return verdict;
  });
}

}  // namespace canary
