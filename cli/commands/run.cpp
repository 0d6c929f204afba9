#include <nlohmann/json.hpp>

#include "cli/check/interruption.hpp"
#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/verdict/publish.hpp"
#include "common/base/user_text.hpp"
#include "probe/shell_script.hpp"

namespace canary {
namespace {

struct RunOpen : RunOptions {
  int run(const Context& context) const {
    auto client = connect(context);
    print_raw(request_run(client, *this, ProbeKind::shell).json + "\n");
    return 0;
  }
};

struct RunScript : OfRun {
  int run(const Context& context) const {
    const auto plan = connect(context).get(run_path(id) + "/plan").get<Plan>();
    const auto script = shell_script(plan);
    print_raw(context.json ? dump_json({{"run", plan.run}, {"script", script}}) + "\n" : script);
    return 0;
  }
};

struct RunReport : OfRun {
  std::string file;

  void declare(Syntax& syntax) {
    OfRun::declare(syntax);
    syntax.option("FILE", &file, "The output, or - for standard input").required();
  }

  int run(const Context& context) const {
    auto client = connect(context);
    const auto [taken, json] = submit_report(client, id, read_user_text(file));
    print_result(Json::parse(json), context.json,
                 "Took " + std::to_string(taken.results) +
                     " results. For the verdict: canary run verdict " + taken.run + " --wait");
    if (taken.results == 0) {
      print_problem(
          "the report holds no result, so the run cannot be PARTIAL.\n"
          "Submit what the probe printed on its standard output.");
    }
    return 0;
  }
};

struct RunVerdict : OfRun {
  bool wait = false;
  VerdictOptions shown;

  void declare(Syntax& syntax) {
    OfRun::declare(syntax);
    syntax.flag("--wait", wait, "Wait until there is one");
    shown.declare(syntax);
    syntax.footer(exit_statuses);
  }

  int run(const Context& context) const {
    const Interruption interruption;
    return publish_verdict({context.json, shown, "", id}, [&] {
      auto client = connect(context);
      const auto state = fetch_run(client, id);
      return wait && !state.value.verdict ? await_verdict(client, id) : state;
    });
  }
};

struct RunList {
  std::string environment;
  std::optional<long> limit;

  void declare(Syntax& syntax) {
    syntax.option("--env", &environment, "Only this environment's");
    syntax.option("--limit", &limit, "At most this many (50; all with --json)").positive();
  }

  int run(const Context& context) const {
    auto client = connect(context);
    const auto wanted = limit.value_or(context.json ? std::numeric_limits<long>::max() : 50);
    auto runs = Json::array();
    for (Json after = ""; !after.is_null() && std::ssize(runs) < wanted;) {
      const auto page =
          client.get("/v1/runs?environment=" + url_escape(environment) + "&after=" + cell(after) +
                     "&limit=" + std::to_string(wanted - std::ssize(runs)));
      runs.insert(runs.end(), page.at("runs").begin(), page.at("runs").end());
      after = page.at("next");
    }
    print_list(runs, context.json, {"run", "environment", "verdict", "opened_at"});
    return 0;
  }
};

}  // namespace

void add_run(Syntax& program) {
  auto run = program.group("run", "A check in steps, and past verdicts");
  run.command<RunOpen>("open", "Open a run and print its plan");
  run.command<RunScript>("script", "Print the shell probe for a run");
  run.command<RunReport>("report", "Submit the probe's output, and end the probing");
  run.command<RunVerdict>("verdict", "Print a run's verdict");
  add_diff(run);
  add_reconcile(run);
  run.command<RunList>("list", "List runs, newest first");
}

}  // namespace canary
