#pragma once

#include "cli/check/sandbox.hpp"
#include "cli/syntax.hpp"

// Arguments that several commands take.
namespace canary {

constexpr const char* exit_statuses =
    "Exit status: 0 PARTIAL, 1 FAIL, 2 UNRESOLVED or still open, 3 the command itself failed.";

struct Named {
  std::string name;

  void declare(Syntax& syntax) { syntax.option("NAME", &name).required(); }
};

struct OfRun {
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

  void declare(Syntax& syntax);
};

// How a probe gets into the sandbox.
struct SandboxOptions {
  std::string probe = "sh";
  std::string delivery = "stdin";
  std::vector<std::string> lock;  // at most one
  std::vector<std::string> command;

  void declare(Syntax& syntax);
  // Throws if they do not go together. `stays_open` is for a watch.
  [[nodiscard]] Sandbox sandbox(bool stays_open) const;
};

// How a verdict is shown, and where it goes besides standard output.
struct VerdictOptions {
  bool all = false;
  std::string junit;
  std::string summary;

  void declare(Syntax& syntax);
};

}  // namespace canary
