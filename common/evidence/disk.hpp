#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

// The file operations that the journal needs, as an interface, so that tests can fill the disk or
// cut its power. Every failure is a std::system_error. Several threads may use one Disk.
namespace canary {

// The journal's directory.
class Disk {
 public:
  class File {
   public:
    virtual ~File() = default;
    virtual void write(std::uint64_t offset, std::string_view bytes) = 0;
    // On return the file and its name survive a power cut. May run while another thread writes.
    virtual void sync() = 0;
  };

  virtual ~Disk() = default;
  // Sizes by name.
  virtual std::map<std::string, std::uint64_t> list() = 0;
  virtual std::shared_ptr<File> create(const std::string& name) = 0;
  // Fewer bytes, or none, if the file is shorter or gone.
  virtual std::string read(const std::string& name, std::uint64_t offset, std::size_t count) = 0;
  virtual void remove(const std::string& name) = 0;
};

std::unique_ptr<Disk> open_disk(const std::string& directory);

}  // namespace canary
