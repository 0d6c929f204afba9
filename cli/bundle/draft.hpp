#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

namespace canary {

// A bundle that is being written. It replaces no file, and has no index until it is finished, so
// not even a crash leaves a part of one that verifies. Unless finished, it removes what it wrote.
class BundleDraft {
 public:
  // Throws unless the directory is empty, or can be made.
  explicit BundleDraft(std::filesystem::path directory);
  BundleDraft(const BundleDraft&) = delete;
  BundleDraft& operator=(const BundleDraft&) = delete;
  ~BundleDraft();

  // Throws if it has that path already, or the path is not one for a bundle.
  void add(const std::string& path, std::string_view contents);
  void finish(std::string_view index);

 private:
  std::filesystem::path directory_;
  bool made_directory_ = false;
  std::set<std::filesystem::path> made_;  // the files and folders at its top
};

}  // namespace canary
