#include "common/evidence/disk.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/base/files.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

class LocalFile : public Disk::File {
 public:
  explicit LocalFile(fs::path path)
      : path_(std::move(path)), file_(open_file(path_, O_WRONLY | O_CREAT | O_EXCL)) {}

  void write(std::uint64_t offset, std::string_view bytes) override {
    while (!bytes.empty()) {
      const auto count =
          pwrite(fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0) throw_errno("write");
      bytes.remove_prefix(static_cast<std::size_t>(count));
      offset += static_cast<std::uint64_t>(count);
    }
  }

  void sync() override {
    if (fdatasync(fileno(file_.get())) != 0) throw_errno("sync");
    if (!name_synced_) sync_directory(path_.parent_path());
    name_synced_ = true;
  }

 private:
  fs::path path_;
  OpenFile file_;
  bool name_synced_ = false;
};

class LocalDisk : public Disk {
 public:
  explicit LocalDisk(fs::path directory) : directory_(std::move(directory)) {
    make_private_directory(directory_);
  }

  std::map<std::string, std::uint64_t> list() override {
    std::map<std::string, std::uint64_t> sizes;
    for (const auto& entry : fs::directory_iterator(directory_)) {
      if (entry.is_regular_file()) sizes[entry.path().filename()] = entry.file_size();
    }
    return sizes;
  }

  std::shared_ptr<File> create(const std::string& name) override {
    make_private_directory(directory_);
    return std::make_shared<LocalFile>(directory_ / name);
  }

  std::string read(const std::string& name, std::uint64_t offset, std::size_t count) override {
    if (!fs::exists(directory_ / name)) return {};
    const auto file = open_file(directory_ / name, O_RDONLY);
    std::string bytes(count, '\0');
    const auto got = pread(fileno(file.get()), bytes.data(), count, static_cast<off_t>(offset));
    if (got < 0) throw_errno("cannot read the journal segment " + name);
    bytes.resize(static_cast<std::size_t>(got));
    return bytes;
  }

  void remove(const std::string& name) override { fs::remove(directory_ / name); }

 private:
  fs::path directory_;
};

}  // namespace

std::unique_ptr<Disk> open_disk(const std::string& directory) {
  return std::make_unique<LocalDisk>(directory);
}

}  // namespace canary
