#include "common/base/pem_file.hpp"

#include <unistd.h>

#include "common/base/files.hpp"

namespace canary {

void require_pem_size(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0) return;
  if (std::filesystem::is_regular_file(path) || std::filesystem::is_character_file(path))
    read_file(std::filesystem::absolute(path), 16 * mebibyte);
}

}  // namespace canary
