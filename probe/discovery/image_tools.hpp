#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.hpp"

// Finds and runs the image's own programs, and reads its files. Running out of processes, files or
// memory throws OutOfResources, so it is never taken for a refusal. For a process with one thread.
namespace canary {

// The program's path; empty if the image has no such program.
std::string find_program(const std::string& name);

// Throws OutOfResources unless several more files can be opened. Libraries treat a settings file
// that they cannot open as missing, and give no error.
void require_spare_files();

// Empty unless it is a regular file that can be read, since a FIFO would block.
std::string start_of_file(const std::string& path, std::size_t max_bytes);

// The paths of a directory's first entries. Empty if it is no directory that can be read.
std::vector<std::string> entries_of(const std::string& directory, std::size_t max_count);

// The words of a line, such as a row of a table in /proc.
std::vector<std::string> split_words(const std::string& line);

struct ToolRun {
  int status = 0;  // as a shell gives it
  bool timed_out = false;
  Duration slept{};
  Duration busy{};     // on a CPU, or waiting for one or for the disk
  std::string output;  // the start of each stream
  std::string errors;

  [[nodiscard]] bool mentions(std::string_view words) const;
};

// `timeout` counts only the time in which the program sleeps, and waits.hpp may end it sooner. It
// gets our environment, with `variables` set in it. Throws OutOfResources if it was killed, or ran
// out of something.
ToolRun run_tool(std::vector<std::string> command, Duration timeout,
                 const std::map<std::string, std::string>& variables = {});

// A new directory, which is removed with all that it holds. So that it is, SIGTERM or the death of
// the parent makes run_tool() throw, and ends the process only afterwards. For a job's process, one
// at a time.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ~ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;

  // Empty if the sandbox has nowhere to write.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace canary
