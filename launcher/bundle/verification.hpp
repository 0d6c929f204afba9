#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/api/evidence.hpp"
#include "common/evidence/signing.hpp"

// Checks an evidence bundle with nothing but a public key. Any file that was changed, added,
// removed or swapped is a problem. Safe on any thread.
namespace canary {

struct BundleVerification {
  static constexpr std::size_t max_problems = 1000;

  std::string key_id;
  std::optional<api::Verbatim<api::BundleIndex>> index;  // nothing unless the key signed it
  std::size_t files = 0;
  std::vector<std::string> problems;
  std::size_t problems_left_out = 0;

  [[nodiscard]] bool is_valid() const { return problems.empty(); }
};

// Compares every file under `directory` with the signed index, which is its index.json unless
// `index` gives those bytes. Throws if a file cannot be read, or the format's version is unknown.
BundleVerification verify_bundle(const std::filesystem::path& directory, const PublicKey& key,
                                 std::optional<std::string> index = std::nullopt);

}  // namespace canary
