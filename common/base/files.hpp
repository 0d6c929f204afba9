#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

// Small file operations. Each failure is a std::system_error that names the path. Safe on any
// thread, but two threads must not replace the same file at once.
namespace canary {

[[noreturn]] void throw_errno(const std::string& what);

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
// `flags` as for open(2). A new file is for its owner alone; no child process inherits it.
OpenFile open_file(const std::filesystem::path& path, int flags);

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

// Its message names the file and the limit, and has a remedy.
class FileTooLarge : public std::system_error {
 public:
  FileTooLarge(const std::filesystem::path& path, std::size_t max_bytes);
  [[nodiscard]] const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // unlike a string, it is copied without throwing
};

// Passes a file of any size to `take`, a block at a time. "-" is standard input. Each block but the
// last is full, and a full one has an even size.
void read_blocks(const std::filesystem::path& path,
                 const std::function<void(std::string_view)>& take);

// Throws FileTooLarge for over `max_bytes`: before it reads a regular file, and at that point in a
// pipe or a device. "-" is standard input.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes = 16 * mebibyte);

// The last `max_bytes` of a regular file.
std::string read_file_end(const std::filesystem::path& path, std::size_t max_bytes);

enum class Readers { owner, everyone };
// After a crash the file holds its old contents or all of the new.
void replace_file(const std::filesystem::path& path, std::string_view contents, Readers readers);

enum class Existing { replace, append };

// Writes in place, because a file that the user named may be a pipe or a mount point.
void write_file(const std::filesystem::path& path, std::string_view contents, Existing existing);

void sync_directory(const std::filesystem::path& directory);
void make_private_directory(const std::filesystem::path& directory);

}  // namespace canary
