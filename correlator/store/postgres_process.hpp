#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/net/socket.hpp"

// Finds PostgreSQL's programs and starts them, never as root. Call it from a thread that lives as
// long as they should.
namespace canary {

// The directory of its programs: of that version, or else the newest. Throws if there is none.
std::filesystem::path find_postgres(const std::optional<std::string>& version);

// Starts PostgreSQL's programs in one directory, as an unprivileged user if we are root.
class PostgresLauncher {
 public:
  // Creates the directory and hands it to that user. Throws if PostgreSQL is not installed.
  // `version` is that of an existing cluster; without one, the newest installed is used.
  PostgresLauncher(const std::filesystem::path& directory,
                   const std::optional<std::string>& version);

  // The directory's name for this process and its children alike. It is short enough for a Unix
  // socket, and works even if the unprivileged user may not pass through the real parents.
  [[nodiscard]] std::string short_path() const;

  // Output is appended to `log`. The child gets SIGINT when the calling thread ends.
  [[nodiscard]] pid_t start(const std::string& program, std::vector<std::string> arguments,
                            const std::filesystem::path& log) const;

 private:
  [[noreturn]] void become_child(char* const* arguments, int log) const;

  std::filesystem::path programs_;
  Descriptor directory_;
  uid_t user_ = 0;  // zero: stay who we are
  gid_t group_ = 0;
  bool can_switch_ = true;
};

}  // namespace canary
