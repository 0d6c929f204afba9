#pragma once

#include <cerrno>
#include <map>
#include <system_error>

#include "common/evidence/disk.hpp"
#include "common/evidence/frame.hpp"
#include "common/evidence/journal_reader.hpp"

// An in-memory disk for the journal, and helpers that read records back from it. For one thread at
// a time.
namespace canary {

// A disk that can fill up, fail to sync, and forget what was not synced. A copy is a backup.
class MemoryDisk : public Disk {
 public:
  struct Contents {
    std::string bytes;
    std::size_t synced = 0;
  };
  std::map<std::string, Contents> files;
  bool full = false;
  bool sync_fails = false;

  void lose_power() {
    std::erase_if(files, [](const auto& file) { return file.second.synced == 0; });
    for (auto& [name, file] : files) file.bytes.resize(std::min(file.synced, file.bytes.size()));
  }

  std::map<std::string, std::uint64_t> list() override {
    std::map<std::string, std::uint64_t> sizes;
    for (const auto& [name, file] : files) sizes[name] = file.bytes.size();
    return sizes;
  }

  std::shared_ptr<File> create(const std::string& name) override {
    files[name];
    return std::make_shared<MemoryFile>(*this, name);
  }

  std::string read(const std::string& name, std::uint64_t offset, std::size_t count) override {
    const auto file = files.find(name);
    if (file == files.end() || offset > file->second.bytes.size()) return {};
    return file->second.bytes.substr(offset, count);
  }

  void remove(const std::string& name) override { files.erase(name); }

 private:
  class MemoryFile : public File {
   public:
    MemoryFile(MemoryDisk& disk, std::string name) : disk_(disk), name_(std::move(name)) {}

    void write(std::uint64_t offset, std::string_view bytes) override {
      if (disk_.files.contains(name_)) {
        auto& contents = disk_.files[name_].bytes;
        contents.resize(offset);
        contents += disk_.full ? bytes.substr(0, bytes.size() / 2) : bytes;
      }
      if (disk_.full) throw std::system_error(ENOSPC, std::generic_category());
    }

    void sync() override {
      if (disk_.sync_fails) throw std::system_error(EIO, std::generic_category());
      if (disk_.files.contains(name_)) disk_.files[name_].synced = disk_.files[name_].bytes.size();
    }

   private:
    MemoryDisk& disk_;
    std::string name_;
  };
};

constexpr std::uint64_t roomy_quota = std::uint64_t{1} << 30U;

// All that a lane holds, as a shipper would take it.
inline std::vector<Batch> take_batches(Journal& journal, Disk& disk, Lane lane) {
  std::vector<Batch> batches;
  for (JournalReader reader(journal, disk, lane); auto batch = reader.peek(); reader.advance()) {
    batches.push_back(std::move(*batch));
  }
  return batches;
}

// They view the batches.
inline std::vector<Record> records_in(const std::vector<Batch>& batches) {
  std::vector<Record> records;
  for (const auto& batch : batches) {
    for (const auto& frame : scan_frames(batch.frames, checksum_seed(batch.stream), false).frames) {
      records.push_back(frame.record);
    }
  }
  return records;
}

// Has a token's shape, and no valid MAC.
inline std::string shaped_token(char letter = 'a') { return "c1" + std::string(48, letter); }

}  // namespace canary
