#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/base/time.hpp"

// Finds and runs the image's own programs.
namespace canary {

// Its path; empty if the image has no such program.
std::string find_program(const std::string& name);

// Throws Shortage. Settings that cannot be opened read as if there were none, and no error tells.
void require_spare_files();

// The first `most` bytes. Empty unless it is a regular file that can be read: a FIFO would block.
std::string start_of_file(const std::string& path, std::size_t most);

struct ToolRun {
  int status = 0;  // as a shell gives it
  bool timed_out = false;
  Duration slept{};
  Duration busy{};     // on a CPU, or waiting for one or for the disk
  std::string output;  // the start of each stream
  std::string errors;

  [[nodiscard]] bool mentions(std::string_view words) const;
};

// `limit` counts only the time in which the program sleeps. It gets our environment, with
// `variables` set in it. Throws Shortage if it was killed, or ran out of something.
ToolRun run_tool(std::vector<std::string> command, Duration limit,
                 const std::map<std::string, std::string>& variables = {});

// A new directory, which is removed with all that it holds.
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
