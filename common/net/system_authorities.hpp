#pragma once

#include <filesystem>
#include <string>

// Finds the certificate authorities that the system trusts. libcurl knows only the paths of the
// distribution that built it, and the static client runs on all of them. Safe on any thread.
namespace canary {

// Either is empty if the system has none.
struct SystemAuthorities {
  std::string file;
  std::string directory;  // with a link for each authority, named by its hash
};

SystemAuthorities system_authorities(const std::filesystem::path& root = "/");

}  // namespace canary
