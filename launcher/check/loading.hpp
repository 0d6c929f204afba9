#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "launcher/client/runs.hpp"
#include "probe/loader/script.hpp"

// The launcher's side of getting canary-probe into a sandbox's shell, on standard input or as
// arguments. probe/loader/ has the shell's side. Each object is for one thread at a time.
namespace canary {

// The `installed` programs, and otherwise the server's, which are downloaded when a sandbox needs
// one. The result refers to `client`.
ProbePrograms available_probes(const ProbePrograms& installed, const Client& client);

// Answers the loader in a sandbox whose input and output are not buffered on the way.
class LoaderDialogue {
 public:
  LoaderDialogue(const Plan& plan, const ProbePrograms& programs);

  // What the shell is to read next; often empty.
  std::string take_input();
  // Takes whole lines of the shell's output.
  void take_output(std::string_view lines);

  [[nodiscard]] bool has_answered() const { return has_answered_ || stage_ != Stage::asking; }
  // Once this is true, further input goes to the probe and not to the shell.
  [[nodiscard]] bool is_loaded() const { return stage_ == Stage::loaded; }

 private:
  enum class Stage : std::uint8_t { asking, sending, loaded };

  std::string run_;
  // Once a local listener is gone, whatever a probe still sent would leave the machine.
  bool attaches_probe_;
  const ProbePrograms& programs_;
  bool has_answered_ = false;
  Stage stage_ = Stage::asking;
  std::string program_;  // kept until the loader is ready for it
  std::string input_;
};

// Runs COMMAND with further arguments, and returns its output. Nothing if it must not run again.
using RunCommand =
    std::function<std::optional<std::string>(const std::vector<std::string>& arguments)>;

// For a COMMAND that ends in `sh -c`. It usually runs once. One that takes only a single argument
// runs once for each piece of the program, which it leaves in a file for later checks.
void deliver_as_arguments(const api::Verbatim<Plan>& plan, const ProbePrograms& programs,
                          const RunCommand& run_command);

// Throws if the text is too long to be one argument on Linux.
void require_argument_size(const std::string& text);

}  // namespace canary
