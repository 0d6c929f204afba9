#include "common/base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

namespace canary {

namespace fs = std::filesystem;

void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

OpenFile open_file(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0600);
  const char* mode = (flags & O_ACCMODE) == O_RDONLY ? "r" : "w";
  OpenFile file(descriptor < 0 ? nullptr : fdopen(descriptor, mode), std::fclose);
  if (!file) throw_errno("cannot open " + path.string());
  return file;
}

FileTooLarge::FileTooLarge(const fs::path& path, std::size_t max_bytes)
    : std::system_error(EFBIG, std::generic_category()),
      message_((path == "-" ? "standard input" : path.string()) + " is over the limit of " +
               (max_bytes % mebibyte == 0 ? std::to_string(max_bytes / mebibyte) + " MiB"
                                          : std::to_string(max_bytes / 1024) + " KiB") +
               ".\nCheck that it is the right file, and take out what does not belong in it.") {}

void read_blocks(const fs::path& path, const std::function<void(std::string_view)>& take) {
  const auto file =
      path == "-" ? OpenFile(stdin, [](std::FILE*) { return 0; }) : open_file(path, O_RDONLY);
  char block[16384];
  while (const auto count = std::fread(block, 1, sizeof block, file.get())) take({block, count});
  if (std::ferror(file.get()) != 0) throw_errno("cannot read " + path.string());
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  std::error_code has_no_size;
  const auto size = fs::file_size(path, has_no_size);
  if (path != "-" && !has_no_size && size > max_bytes) throw FileTooLarge(path, max_bytes);
  std::string contents;
  if (!has_no_size && size <= max_bytes) contents.reserve(size);
  read_blocks(path, [&](std::string_view block) {
    if (contents.size() + block.size() > max_bytes) throw FileTooLarge(path, max_bytes);
    contents += block;
  });
  return contents;
}

std::string read_file_end(const fs::path& path, std::size_t max_bytes) {
  const auto file = open_file(path, O_RDONLY);
  const auto size = fs::file_size(path);
  std::string end(std::min<std::uintmax_t>(size, max_bytes), '\0');
  const auto count =
      pread(fileno(file.get()), end.data(), end.size(), static_cast<off_t>(size - end.size()));
  if (count < 0) throw_errno("cannot read " + path.string());
  end.resize(static_cast<std::size_t>(count));
  return end;
}

void replace_file(const fs::path& path, std::string_view contents, Readers readers) {
  const fs::path draft = path.string() + "." + std::to_string(getpid());
  const auto file = open_file(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  const int descriptor = fileno(file.get());
  if (std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
      std::fflush(file.get()) != 0 ||
      fchmod(descriptor, readers == Readers::owner ? 0600 : 0644) != 0 || fsync(descriptor) != 0) {
    throw_errno("cannot write " + path.string());
  }
  fs::rename(draft, path);
  sync_directory(fs::absolute(path).parent_path());
}

void sync_directory(const fs::path& directory) {
  if (fsync(fileno(open_file(directory, O_RDONLY).get())) != 0) {
    throw_errno("cannot sync " + directory.string());
  }
}

void make_private_directory(const fs::path& directory) {
  if (fs::create_directories(directory)) fs::permissions(directory, fs::perms::owner_all);
}

void write_file(const std::filesystem::path& path, std::string_view contents, Existing existing) {
  const OpenFile file(std::fopen(path.c_str(), existing == Existing::append ? "ae" : "we"),
                      std::fclose);
  if (!file || std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
      std::fflush(file.get()) != 0) {
    throw_errno("cannot write " + path.string());
  }
}

}  // namespace canary
