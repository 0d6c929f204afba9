#include "launcher/bundle/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/evidence/bundle.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

// The client takes no larger reply, so no larger file can be part of an export.
constexpr std::uintmax_t max_file_bytes = std::uintmax_t{256} << 20U;
constexpr std::size_t digest_digits = 64;

// Read first, since another version's index may have another shape.
struct IndexVersion {
  int version = 0;
  CANARY_FIELDS(version)
};

using Digests = std::map<std::string, std::string>;  // by path

// Nothing for a link, a pipe or the like: it could give us other contents than the auditor.
std::optional<std::string> regular_file_contents(const fs::path& path) {
  if (!fs::is_regular_file(fs::symlink_status(path)) || fs::file_size(path) > max_file_bytes)
    return std::nullopt;
  return read_file(path, max_file_bytes);
}

// The payload, if the key signed it and the envelope holds nothing else.
std::optional<std::string> open_index(const std::string& bytes, const PublicKey& key) {
  const auto envelope = parse_json_as<Envelope>(bytes);
  auto payload = envelope ? open_envelope(*envelope, key, index_type) : std::nullopt;
  if (!payload) return std::nullopt;
  const auto signature = from_base64(envelope->signatures.front().sig).value_or("");
  const Envelope minimal{
      std::string(index_type), to_base64(*payload), {{"", to_base64(signature)}}};
  return bytes == to_json(minimal) + "\n" ? payload : std::nullopt;
}

std::string describe_file(const std::string& path) {
  const fs::path parts(path);
  const auto folder = parts.parent_path();
  const auto name = printable(parts.stem().string());
  return printable(path) + (folder == "runs"           ? " (run " + name + ")"
                            : folder == "attestations" ? " (the attestation of run " + name + ")"
                                                       : "");
}

class Verifier {
 public:
  Verifier(fs::path directory, BundleVerification& result)
      : directory_(std::move(directory)), result_(result) {}

  void verify(const api::BundleIndex& index) {
    for (const auto& entry : fs::recursive_directory_iterator(directory_)) {
      if (entry.is_symlink() || !entry.is_directory())
        unlisted_.insert(entry.path().lexically_relative(directory_).string());
    }
    unlisted_.erase(std::string(index_file));
    for (const auto& list : index.lists) expected_[list.path] = list.sha256;
    bool has_all_lists = true;
    for (const auto& list : index.lists) {
      const auto text = check_file(list.path);
      has_all_lists &= text.has_value();
      if (text) check_listed_files(*text);
    }
    report_changes();
    // With a list gone, its files look the same as added ones.
    for (const auto& path : unlisted_)
      add_problem((has_all_lists ? "Added: " : "In no valid list: ") + describe_file(path) + ".");
    result_.files = expected_.size() + 1;
  }

 private:
  void add_problem(std::string problem) {
    if (result_.problems.size() < BundleVerification::max_problems) {
      result_.problems.push_back(std::move(problem));
    } else {
      ++result_.problems_left_out;
    }
  }

  // Its contents, if they are as expected.
  std::optional<std::string> check_file(const std::string& path) {
    if (unlisted_.erase(path) == 0) {
      add_problem("Taken out: " + describe_file(path) + ".");
      return std::nullopt;
    }
    auto contents = regular_file_contents(directory_ / path);
    const auto digest = contents ? to_hex(sha256(*contents)) : "";
    if (digest == expected_.at(path)) return contents;
    changed_[path] = digest;
    return std::nullopt;
  }

  void check_listed_files(const std::string& list) {
    for (const auto line : split(list, '\n')) {
      if (line.empty()) continue;
      const std::string path(line.substr(digest_digits + 2));
      expected_[path] = line.substr(0, digest_digits);
      check_file(path);
    }
  }

  void report_changes() {
    if (changed_.empty()) return;
    std::map<std::string_view, const std::string*> owners;
    for (const auto& [path, digest] : expected_) owners[digest] = &path;
    for (const auto& [path, digest] : changed_) {
      const auto owner = owners.find(digest);
      add_problem(owner == owners.end()
                      ? "Changed: " + describe_file(path) + "."
                      : "Swapped: " + describe_file(path) + " has the contents of " +
                            printable(*owner->second) + ".");
    }
  }

  fs::path directory_;
  BundleVerification& result_;
  std::set<std::string> unlisted_;  // the files that are there, and in no list so far
  Digests expected_;
  Digests changed_;
};

}  // namespace

BundleVerification verify_bundle(const fs::path& directory, const PublicKey& key,
                                 std::optional<std::string> index) {
  if (!index && !fs::exists(fs::symlink_status(directory / index_file))) {
    return {.key_id = key.id(),
            .problems = {fmt::format("Taken out: {}. Or the export did not finish, or this is not "
                                     "a directory that `canary evidence` wrote.",
                                     index_file)}};
  }
  if (!index) index = regular_file_contents(directory / index_file);
  const auto payload = open_index(index.value_or(""), key);
  if (!payload) {
    return {.key_id = key.id(),
            .problems = {fmt::format("Changed: {}. Or another key than {} signed it.", index_file,
                                     key.id())}};
  }
  if (const auto [version] = from_json<IndexVersion>(*payload); version != bundle_version) {
    throw std::runtime_error(fmt::format(
        "{} has version {} of the format, which a later release wrote.\nUpgrade this program.",
        directory.string(), version));
  }
  BundleVerification result{key.id(), from_json<api::Verbatim<api::BundleIndex>>(*payload)};
  Verifier(directory, result).verify(result.index->value);
  return result;
}

}  // namespace canary
