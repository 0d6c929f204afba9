#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

// Small file operations. Each failure is a std::system_error that names the path. Safe on any
// thread, but two threads must not replace the same file at once.
namespace canary {

[[noreturn]] void throw_errno(const std::string& what);

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
// `flags` as for open(2). A new file is for its owner alone; no child process inherits it.
OpenFile open_file(const std::filesystem::path& path, int flags);

// "-" is standard input.
std::string read_file(const std::filesystem::path& path);

enum class Readers { owner, everyone };
// After a crash the file holds its old contents or all of the new.
void replace_file(const std::filesystem::path& path, std::string_view contents, Readers readers);

enum class Existing { replace, append };

// Writes in place, because a file that the user named may be a pipe or a mount point.
void write_file(const std::filesystem::path& path, std::string_view contents, Existing existing);

void sync_directory(const std::filesystem::path& directory);
void make_private_directory(const std::filesystem::path& directory);

}  // namespace canary
