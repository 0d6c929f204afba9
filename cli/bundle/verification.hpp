#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/evidence/signing.hpp"

namespace canary {

struct Verification {
  static constexpr std::size_t most_problems = 1000;

  std::string index;  // its payload; empty unless the key signed it
  std::size_t files = 0;
  std::vector<std::string> problems;
  std::size_t problems_left_out = 0;

  [[nodiscard]] bool holds() const { return problems.empty(); }
};

// Holds every file beneath `directory` against the signed index, which is its index.json unless
// `index` gives those bytes. Throws if a file cannot be read, or the format is a later release's.
Verification verify_bundle(const std::filesystem::path& directory, const PublicKey& key,
                           std::optional<std::string> index = std::nullopt);

// What `evidence` and `verify` print, as a document and in words.
Json document_of(const Verification& verification, const PublicKey& key);
std::string words_for(const Verification& verification);

}  // namespace canary
