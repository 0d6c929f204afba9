#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/verdict/publish.hpp"
#include "evidence/files.hpp"
#include "probe/shell_script.hpp"

namespace canary {

int run_open(const Arguments& arguments) {
  auto client = connect(arguments);
  print_json(request_run(client, arguments));
  return 0;
}

int run_script(const Arguments& arguments) {
  const auto plan = connect(arguments).get(run_path(arguments.run) + "/plan").get<Plan>();
  const auto script = shell_script(plan);
  print_raw(arguments.json ? dump_json({{"run", plan.run}, {"script", script}}) + "\n" : script);
  return 0;
}

int run_report(const Arguments& arguments) {
  auto client = connect(arguments);
  const auto taken = submit_report(client, arguments.run, read_file(arguments.file));
  print_result(taken, arguments.json,
               "Took " + cell(taken.at("results")) +
                   " results. For the verdict: canary run verdict " + cell(taken.at("run")) +
                   " --wait");
  if (taken.at("results") == 0) {
    print_problem(
        "the report holds no result, so the run cannot be PARTIAL.\n"
        "Submit what the probe printed on its standard output.");
  }
  return 0;
}

int run_verdict(const Arguments& arguments) {
  return publish_verdict(arguments, [&] {
    auto client = connect(arguments);
    auto verdict = client.get(run_path(arguments.run));
    if (arguments.wait && verdict.at("verdict").is_null())
      verdict = await_verdict(client, arguments.run);
    return verdict;
  });
}

int run_list(const Arguments& arguments) {
  auto client = connect(arguments);
  const auto wanted =
      arguments.limit.value_or(arguments.json ? std::numeric_limits<long>::max() : 50);
  auto runs = Json::array();
  for (Json after = ""; !after.is_null() && std::ssize(runs) < wanted;) {
    const auto page =
        client.get("/v1/runs?environment=" + url_escape(arguments.environment) +
                   "&after=" + cell(after) + "&limit=" + std::to_string(wanted - std::ssize(runs)));
    runs.insert(runs.end(), page.at("runs").begin(), page.at("runs").end());
    after = page.at("next");
  }
  print_list(runs, arguments.json, {"run", "environment", "verdict", "opened_at"});
  return 0;
}

}  // namespace canary
