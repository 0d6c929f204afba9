#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "common/net/http_server.hpp"

namespace canary {

// The static programs and their checksums, for anyone. For the API's own thread alone.
class Downloads {
 public:
  Downloads();

  [[nodiscard]] HttpResponse get(const std::string& name) const;

 private:
  [[nodiscard]] std::vector<std::string> names() const;

  std::filesystem::path directory_;
  std::shared_ptr<int> under_way_ = std::make_shared<int>();  // each download holds a copy
};

}  // namespace canary
