#include <nlohmann/json.hpp>

#include "cli/check/interruption.hpp"
#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/verdict/publish.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"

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
  bool is_short = false;

  void declare(Syntax& syntax) {
    OfRun::declare(syntax);
    syntax.flag("--no-programs", is_short, "Leave canary-probe out, for an image that has it");
  }

  int run(const Context& context) const {
    auto client = connect(context);
    const auto script =
        client.send("GET", run_path(id) + "/script" + (is_short ? "?programs=false" : ""));
    const auto run = client.get(run_path(id) + "/plan").at("run");
    print_raw(context.json ? dump_json({{"run", run}, {"script", script}}) + "\n" : script);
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

struct RunCancel : OfRun {
  int run(const Context& context) const {
    auto client = connect(context);
    client.post(run_path(id) + "/cancel", Json::object());
    const auto [state, json] = await_verdict(client, id);
    print_result(Json::parse(json), context.json,
                 "Cancelled " + state.run + ". It is " + name_of(state.grade()) + ".");
    return 0;
  }
};

}  // namespace

void add_run(Syntax& program) {
  auto run = program.group("run", "A check in steps, and past verdicts");
  run.command<RunOpen>("open", "Open a run and print its plan");
  run.command<RunScript>("script", "Print a shell script that runs the probe");
  run.command<RunReport>("report", "Submit the probe's output, and end the probing");
  run.command<RunVerdict>("verdict", "Print a run's verdict");
  add_diff(run);
  add_reconcile(run);
  add_run_list(run);
  run.command<RunCancel>("cancel", "End an open run now, as UNRESOLVED unless it has leaked");
}

}  // namespace canary
