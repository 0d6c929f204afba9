#pragma once

#include <mutex>
#include <string>

#include "common/base/time.hpp"
#include "common/base/worker.hpp"
#include "launcher/check/progress.hpp"

// Shows a check's progress in one line on standard error, if that is a terminal, and erases the
// line when destroyed. It redraws on a thread of its own, and is safe to call from any other.
namespace canary {

constexpr std::string_view erase_line = "\r\x1b[K";
// Whether standard error is a terminal that can erase a line.
bool can_show_status();

class StatusLine {
 public:
  StatusLine();
  ~StatusLine();

  // They refer to this object.
  ProgressCallbacks callbacks();

 private:
  void show(std::string status);
  void write_above(std::string_view text);

  bool on_terminal_ = can_show_status();
  Duration started_ = boot_clock();
  std::mutex mutex_;
  std::string status_;
  Worker drawing_;
};

}  // namespace canary
