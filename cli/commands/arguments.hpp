#pragma once

#include "cli/syntax.hpp"
#include "common/api/runs.hpp"
#include "launcher/check/sandbox.hpp"

// Arguments that several commands take, and their conversion into what the launcher needs. A
// conversion throws a message for the user if the arguments do not go together. For the main
// thread.
namespace canary {

constexpr const char* exit_statuses =
    "Exit status: 0 PARTIAL, 1 FAIL, 2 UNRESOLVED or still open, 3 the command itself failed.";

struct NameArgument {
  std::string name;

  void declare(Syntax& syntax) { syntax.option("NAME", &name).required(); }
};

struct RunArgument {
  std::string id;

  void declare(Syntax& syntax) { syntax.option("RUN", &id, "The run's id").required(); }
};

// What any plan is made from.
struct PlanOptions {
  std::vector<std::string> checks;
  std::optional<double> timeout;
  std::string zone;
  std::vector<std::string> ports;

  void declare(Syntax& syntax);
};

// What a run is opened with.
struct RunOptions {
  std::string environment;
  PlanOptions plan;
  std::optional<double> settle;
  std::optional<double> deadline;
  std::string runtime;
  std::string network_mode;
  std::vector<std::string> labels;

  // `environment` may be left out of a command that has --local.
  void declare(Syntax& syntax, bool has_local = false);
  [[nodiscard]] std::string shown_environment() const {
    return environment.empty() ? "local" : environment;
  }
  [[nodiscard]] api::OpenRunRequest request() const;
};

// How containers and pods are reached, for any command that names them.
struct EngineOptions {
  std::string engine;
  std::string user;
  std::string probe_image;

  void declare(Syntax& syntax);
};

// How a probe gets into the sandbox.
struct SandboxOptions {
  std::string container;
  std::string pod;
  EngineOptions engines;
  std::string probe = "sh";
  std::string delivery = "stdin";
  std::vector<std::string> lock;  // at most one
  std::vector<std::string> command;

  void declare(Syntax& syntax);
  [[nodiscard]] Sandbox sandbox(bool for_watch) const;
};

// How a verdict is shown, and where it goes besides standard output.
struct VerdictOptions {
  bool all = false;
  std::string junit;
  std::string summary;

  void declare(Syntax& syntax);
  void declare_files(Syntax& syntax);
};

}  // namespace canary
