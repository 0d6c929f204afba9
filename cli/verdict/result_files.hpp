#pragma once

#include <functional>
#include <optional>

#include "cli/commands/arguments.hpp"

// Writes the files of --junit and --summary. They report an error from the start until there is a
// result, so that CI never reads an earlier job's. For the main thread.
namespace canary {

class ResultFiles {
 public:
  using Error = std::optional<std::string>;  // why the command failed
  // A file's text for the result so far.
  using Renderer = std::function<std::string(const Error&)>;

  ResultFiles(const VerdictOptions& shown, Renderer junit, Renderer summary)
      : shown_(shown), junit_(std::move(junit)), summary_(std::move(summary)) {}

  // Runs `work`, which returns an exit status, and then writes the files. An error that it throws
  // is written to them and thrown again.
  int write_around(const std::function<int()>& work);
  // Returns whether both were written, and prints why not.
  [[nodiscard]] bool finish(Error error) const;

 private:
  const VerdictOptions& shown_;
  Renderer junit_;
  Renderer summary_;
  std::string provisional_;
};

}  // namespace canary
