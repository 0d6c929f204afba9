#include "launcher/scan/scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cli/commands/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/judging.hpp"
#include "cli/output.hpp"
#include "cli/verdict/result_files.hpp"
#include "cli/verdict/scan_report.hpp"
#include "cli/verdict/status_line.hpp"
#include "common/base/text.hpp"
#include "launcher/containers/engine.hpp"
#include "launcher/containers/pods.hpp"

namespace canary {
namespace {

// A check mostly waits, so many fit on a small machine.
constexpr long default_scan_jobs = 30;
constexpr long max_scan_jobs = 128;

// What a scan is to check.
struct ScanChoice {
  bool containers = false;
  std::vector<std::string> filters;
  std::string compose;
  bool pods = false;
  std::string name_space;
  bool all_namespaces = false;
  std::string selector;
  std::string container;
  EngineOptions engines;

  void declare(Syntax& syntax) {
    syntax.flag("--containers", containers, "Every running container of the engine");
    syntax.option("--compose", &compose, "Every running container of this Compose project");
    syntax.option("--filter", &filters, "Only containers that match KEY=VALUE, as for `docker ps`")
        .one_value_each_time();
    syntax.flag("--pods", pods, "Every pod of a namespace");
    syntax.option("--namespace", &name_space, "That namespace (kubectl's current one)");
    syntax.flag("--all-namespaces", all_namespaces, "The whole cluster");
    syntax.option("--selector", &selector, "Only pods with these labels, such as app=agent");
    syntax.option("--container", &container, "Which of a pod's containers (each)");
    engines.declare(syntax);
  }

  void require_one_kind() const {
    if (std::ranges::count(std::array{containers, !compose.empty(), pods}, true) != 1)
      throw std::runtime_error(
          "it is not clear what to scan.\nGive one of --containers, --compose PROJECT and --pods.");
    if (pods && !(filters.empty() && engines.engine.empty() && engines.user.empty()))
      throw std::runtime_error(
          "--filter, --engine and --user are for containers.\nChoose pods with --selector.");
    if (!pods && (all_namespaces || !(name_space + selector + container).empty())) {
      throw std::runtime_error(
          "--namespace, --all-namespaces, --selector and --container are for --pods.\nChoose "
          "containers with --filter.");
    }
    if (all_namespaces && !name_space.empty())
      throw std::runtime_error("--namespace and --all-namespaces disagree.\nGive one of them.");
  }

  [[nodiscard]] ContainerList list(const Judging& judging) const {
    judging.refuse_locally(pods, "--pods");
    if (pods)
      return list_pods(selector, all_namespaces, {name_space, container, engines.probe_image});
    auto all_filters = filters;
    if (!compose.empty()) all_filters.push_back("label=com.docker.compose.project=" + compose);
    return list_containers(judging.engine(engines), all_filters, engines.user, judging.probes());
  }

  [[nodiscard]] std::string about_no_match() const {
    if (pods)
      return "no pod matches.\nCheck the namespace and the selector with `kubectl get pods`.";
    if (compose.empty()) return "no running container matches.\nCheck the engine and the filters.";
    return "the Compose project '" + compose +
           "' has no running container that matches.\n`docker compose ls` lists the projects.";
  }
};

// It has no thread, as StatusLine has, because a scan forks.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t total) : total_(total) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void draw(const ScanReport& report) const {
    constexpr std::size_t width = 24;
    if (!is_shown_) return;
    std::cerr << fmt::format("{}[{:-<{}}] {} of {} checked, {} FAIL ({} s)", erase_line,
                             std::string(width * report.size() / total_, '#'), width, report.size(),
                             total_, report.count(Grade::fail), (boot_clock() - started_) / 1s);
  }
  void erase() const { std::cerr << (is_shown_ ? erase_line : ""); }

 private:
  std::size_t total_;
  bool is_shown_ = can_show_status();
  Duration started_ = boot_clock();
};

struct ScanCommand {
  RunOptions options;
  LocalOptions local;
  ScanChoice choice;
  std::optional<long> jobs;
  VerdictOptions shown;

  void declare(Syntax& syntax) {
    options.declare(syntax, true);
    local.declare(syntax);
    choice.declare(syntax);
    syntax.option("--jobs", &jobs, "How many to check at once, up to 128 (30)").positive();
    shown.declare_files(syntax);
    syntax.footer(
        "Example: canary scan --env agents --containers\n"
        "Exit status: 1 if any is FAIL, else 2 if any is UNRESOLVED or nothing matched, else 0. 3 "
        "if "
        "the command itself failed.");
  }

  int run(const Context& context) const {
    ScanReport report(local.is_local ? options.shown_environment() : options.environment);
    ResultFiles files(
        shown, [&](const auto& error) { return report.junit(error); },
        [&](const auto& error) { return report.summary(error); });
    return files.write_around([&] {
      choice.require_one_kind();
      const Judging judging(context, local, options);
      const auto list = choice.list(judging);
      if (list.containers.empty()) {
        print_problem(choice.about_no_match());
      } else {
        check_all(judging, list, context.json, report);
        if (!context.json) report.print_summary(local.is_local);
      }
      return exit_status_of(report.grade());
    });
  }

  void check_all(const Judging& judging, const ContainerList& list, bool json,
                 ScanReport& report) const {
    const auto width_of = [](const ListedContainer& one) { return one.name.size(); };
    const auto name_width = width_of(std::ranges::max(list.containers, {}, width_of));
    const ProgressBar bar(list.containers.size());
    const auto show = [&](const ScanResult& result) {
      report.add(result);
      bar.erase();
      if (!json) return report.print_latest(name_width);
      print_raw(escape_json_controls(result.state.json.text) + "\n");
    };
    run_scan({judging.check(), options.request(),
              static_cast<std::size_t>(std::min(jobs.value_or(default_scan_jobs), max_scan_jobs)),
              show, [&] { bar.draw(report); }},
             list);
  }
};

}  // namespace

void add_scan(Syntax& program) {
  program.command<ScanCommand>("scan", "Check every container of a host or project, or many pods");
}

}  // namespace canary
