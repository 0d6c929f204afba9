#pragma once

#include <span>
#include <string_view>

// Files that the build compiles into a program (cmake/Embed.cmake). They are constant and last as
// long as the process, so any thread may read them.
namespace canary {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};
using EmbeddedFiles = std::span<const EmbeddedFile>;

}  // namespace canary
