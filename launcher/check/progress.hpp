#pragma once

#include <functional>
#include <string>
#include <string_view>

// How a check or a watch keeps its user informed, since the launcher itself prints nothing. The
// callbacks are called on the thread that runs the check or the watch.
namespace canary {

struct ProgressCallbacks {
  // One line that replaces the previous status. Empty means that there is none.
  std::function<void(std::string status)> on_status;
  // What COMMAND wrote to its standard error, with every token removed.
  std::function<void(std::string_view text)> on_command_error;
  // Something went wrong, and a verdict will still follow.
  std::function<void(std::string_view message)> on_problem;
  bool shows_status = false;
};

// Passes on COMMAND's standard error without tokens. It passes on whole lines, so that a token that
// arrives in two pieces is still recognised.
class ErrorRelay {
 public:
  explicit ErrorRelay(const ProgressCallbacks& progress) : progress_(progress) {}
  ~ErrorRelay();

  void take(std::string_view bytes);

 private:
  const ProgressCallbacks& progress_;
  std::string partial_line_;
};

}  // namespace canary
