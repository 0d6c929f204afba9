#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "common/net/http_server.hpp"

// Serves the static programs and their checksums under /download/, with no key, and to a bounded
// number of clients at once. Only the API's network thread may call it.
namespace canary {

class Downloads {
 public:
  Downloads();

  [[nodiscard]] HttpResponse get(const std::string& name) const;

 private:
  [[nodiscard]] std::vector<std::string> names() const;

  std::filesystem::path directory_;
  std::shared_ptr<int> in_progress_ = std::make_shared<int>();  // each download holds a copy
};

}  // namespace canary
