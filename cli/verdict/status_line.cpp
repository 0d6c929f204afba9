#include "cli/verdict/status_line.hpp"

#include <unistd.h>

#include <iostream>

#include "cli/output.hpp"
#include "common/base/environment.hpp"

namespace canary {

bool can_show_status() {
  return isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb";
}

StatusLine::StatusLine() {
  if (!on_terminal_) return;
  drawing_.start("progress", [this] {
    const std::lock_guard lock(mutex_);
    if (!status_.empty())
      std::cerr << erase_line << status_ << " (" << (boot_clock() - started_) / 1s << " s)";
    return 1s;
  });
}

StatusLine::~StatusLine() {
  drawing_.stop();
  write_above("");
}

ProgressCallbacks StatusLine::callbacks() {
  return {.on_status = [this](std::string status) { show(std::move(status)); },
          .on_command_error = [this](std::string_view text) { write_above(text); },
          .on_problem =
              [this](std::string_view message) {
                show("");
                write_above("");
                print_problem(message);
              },
          .shows_status = on_terminal_};
}

void StatusLine::show(std::string status) {
  const std::lock_guard lock(mutex_);
  status_ = std::move(status);
  drawing_.wake();
}

void StatusLine::write_above(std::string_view text) {
  const std::lock_guard lock(mutex_);
  std::cerr << (on_terminal_ ? erase_line : "") << text;
}

}  // namespace canary
