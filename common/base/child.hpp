#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/base/files.hpp"
#include "common/base/time.hpp"

// Runs other programs under a time limit, and ends what they leave behind. Any thread may call
// run_child, which blocks and runs the callbacks on that thread.
namespace canary {

struct ChildSpec {
  std::vector<std::string> command;      // found on our own PATH
  std::vector<std::string> environment;  // NAME=VALUE
  std::string input;
  // Called at each tick for more input. The input is closed once this returns nothing.
  std::function<std::optional<std::string>()> more_input = [] { return std::nullopt; };
  Duration limit{};
  std::chrono::milliseconds tick = 20ms;
  std::function<void(pid_t)> on_start = [](pid_t) {};
  std::function<void(std::string_view)> on_output;
  std::function<void(std::string_view)> on_error_output;
  bool output_to_stderr = false;  // send both outputs to our stderr, and not to the callbacks
  // Once this returns true, the program gets SIGTERM and is not waited for.
  std::function<bool()> is_cancelled = [] { return false; };
  // Also reap adopted orphans. Only for a process that has Descendants and no other child.
  bool reaps_orphans = false;
};

struct ChildEnd {
  int status = 0;  // as a shell gives it: 128 and the signal, if one ended it
  bool timed_out = false;
};

// Runs a program to its end, or kills it at the limit. It does not wait for grandchildren that
// keep the pipes open. Throws a std::system_error if the program cannot be started.
// SIGPIPE must be ignored.
ChildEnd run_child(const ChildSpec& spec);

// A program that prints a line when it is ready, and then runs until its input is closed. For one
// thread at a time.
class BackgroundChild {
 public:
  // Of `spec`, it uses the command, the environment, the limit and `is_cancelled`. Returns once the
  // line has come, or cannot any more.
  explicit BackgroundChild(const ChildSpec& spec);
  BackgroundChild(const BackgroundChild&) = delete;
  BackgroundChild& operator=(const BackgroundChild&) = delete;
  ~BackgroundChild() { end(); }

  // Closes its input, and kills it if it outlasts that by some seconds. Returns whether it then
  // exited with 0.
  bool end();

  // Goes on as run_child would have, had it started the program. It can be called once.
  ChildEnd resume(const ChildSpec& spec);

  std::string line;    // empty if none came
  std::string errors;  // what it wrote to standard error until then

 private:
  pid_t id_ = 0;
  std::vector<OpenFile> pipes_;  // its input, its output and its errors
};

// The processes that this one starts from now on, and all that they start, even in another session.
// A process group would do less, and would keep ssh and sudo from asking at the terminal.
class Descendants {
 public:
  // From here on this process adopts their orphans.
  Descendants();

  // Sends SIGTERM, and SIGKILL to what is left after a second. Any thread may call it.
  void end() const;
  // Runs `work`. The processes that it leaves running are not ended by end().
  void exclude(const std::function<void()>& work);

 private:
  [[nodiscard]] std::vector<pid_t> running_processes() const;

  mutable std::mutex mutex_;
  std::vector<pid_t> inherited_;  // children of the shell that we replaced, such as a `tee`
};

// This process's environment, without the variables of these names.
std::vector<std::string> environment_without(std::initializer_list<std::string_view> names);

}  // namespace canary
