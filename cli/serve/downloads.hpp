#pragma once

#include <sys/types.h>

#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "common/net/http_server.hpp"

// Serves the static programs and their checksums. All downloads of a file share one descriptor, and
// each holds one small piece of it. So a download costs no more than any other connection, and
// there is no pool of them for one client to fill. Thread-safe.
namespace canary {

class Downloads {
 public:
  Downloads();

  // For /download/NAME, which takes no key.
  [[nodiscard]] HttpResponse get(const std::string& name);
  // In gzip format. Nothing if there is no probe for that processor.
  [[nodiscard]] std::optional<HttpResponse> compressed_probe(const std::string& processor);

 private:
  [[nodiscard]] std::vector<std::string> names() const;
  HttpResponse stream(const std::filesystem::path& path, const std::string& content_type);

  std::filesystem::path directory_;
  std::mutex mutex_;
  // By inode, so that a download which an upgrade overtakes still gets the file that it began with.
  std::map<std::pair<dev_t, ino_t>, std::weak_ptr<std::FILE>> open_;
};

}  // namespace canary
