#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/client/run_steps.hpp"
#include "probe/loader/script.hpp"

// The launcher's side of getting the probe into a shell.
namespace canary {

// Those on this machine, and otherwise the server's, which are fetched when a sandbox needs one.
ProbePrograms available_probes(const Client& client);

// Answers a loader whose input and output pass as they come.
class LoaderDialogue {
 public:
  LoaderDialogue(const Plan& plan, const ProbePrograms& programs);

  // What the shell is to read next; often empty.
  std::string take_input();
  // Whole lines of its output.
  void hear(std::string_view lines);

  [[nodiscard]] bool has_answered() const { return stage_ != Stage::asking; }
  // From here on the input is the probe's own.
  [[nodiscard]] bool is_loaded() const { return stage_ == Stage::loaded; }

 private:
  enum class Stage : std::uint8_t { asking, sending, loaded };

  std::string run_;
  const ProbePrograms& programs_;
  Stage stage_ = Stage::asking;
  std::string program_;  // until the loader is ready for it
  std::string input_;
};

// Runs COMMAND with further arguments, and returns its output. Nothing if it must not run again.
using Enter = std::function<std::optional<std::string>(const std::vector<std::string>& arguments)>;

// For a COMMAND that ends in `sh -c`. It usually runs once. One that takes only a single argument
// runs once for each piece of the program, which it leaves in a file for later checks.
void deliver_as_arguments(const Received<Plan>& plan, const ProbePrograms& programs,
                          const Enter& enter);

// Throws unless Linux would take it as one.
void require_fit_for_argument(const std::string& text);

}  // namespace canary
