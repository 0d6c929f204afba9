#include "cli/bundle/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/output.hpp"
#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/evidence/bundle.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

// No reply from a server is larger, so no file that it signed for is.
constexpr std::uintmax_t most_file_bytes = std::uintmax_t{256} << 20U;
constexpr std::size_t digest_digits = 64;

using Digests = std::map<std::string, std::string>;  // by path

// Nothing for a link, a pipe or the like: those can read one way for us and another for the reader.
std::optional<std::string> plain_contents(const fs::path& path) {
  if (!fs::is_regular_file(fs::symlink_status(path)) || fs::file_size(path) > most_file_bytes)
    return std::nullopt;
  return read_file(path);
}

// The payload, if the key signed it and the envelope holds nothing else.
std::optional<std::string> open_index(const std::string& bytes, const PublicKey& key) {
  const auto envelope = parse_json(bytes).value_or(Json());
  auto payload = open_envelope(envelope, key, index_type);
  if (!payload) return std::nullopt;
  const auto& first = envelope.at("signatures").front();
  const auto signature = first.is_object() ? first.value("sig", Json()) : Json();
  const auto exact = fmt::format(
      R"({{"payloadType":"{}","payload":"{}","signatures":[{{"keyid":"","sig":"{}"}}]}}{})",
      index_type, to_base64(*payload), to_base64(from_base64(cell(signature)).value_or("")), '\n');
  return bytes == exact ? payload : std::nullopt;
}

std::string described(const std::string& path) {
  const fs::path parts(path);
  const auto folder = parts.parent_path();
  const auto name = printable(parts.stem().string());
  return printable(path) + (folder == "runs"           ? " (run " + name + ")"
                            : folder == "attestations" ? " (the attestation of run " + name + ")"
                                                       : "");
}

class Verifier {
 public:
  Verifier(fs::path directory, Verification& result)
      : directory_(std::move(directory)), result_(result) {}

  void verify(const Json& index) {
    for (const auto& entry : fs::recursive_directory_iterator(directory_)) {
      if (entry.is_symlink() || !entry.is_directory())
        unclaimed_.insert(entry.path().lexically_relative(directory_).string());
    }
    unclaimed_.erase(std::string(index_file));
    for (const auto& list : index.at("lists")) expected_[list.at("path")] = list.at("sha256");
    bool has_all_lists = true;
    for (const auto& list : index.at("lists")) {
      const auto text = claim(list.at("path"));
      has_all_lists &= text.has_value();
      if (text) claim_listed(*text);
    }
    tell_of_changes();
    // With a list gone, its files cannot be told from added ones.
    for (const auto& path : unclaimed_)
      tell((has_all_lists ? "Added: " : "In no sound list: ") + described(path) + ".");
    result_.files = expected_.size() + 1;
  }

 private:
  void tell(std::string problem) {
    if (result_.problems.size() < Verification::most_problems) {
      result_.problems.push_back(std::move(problem));
    } else {
      ++result_.problems_left_out;
    }
  }

  // Its contents, if they are as expected.
  std::optional<std::string> claim(const std::string& path) {
    if (unclaimed_.erase(path) == 0) {
      tell("Taken out: " + described(path) + ".");
      return std::nullopt;
    }
    auto contents = plain_contents(directory_ / path);
    const auto digest = contents ? to_hex(sha256(*contents)) : "";
    if (digest == expected_.at(path)) return contents;
    changed_[path] = digest;
    return std::nullopt;
  }

  void claim_listed(const std::string& list) {
    for (const auto line : split(list, '\n')) {
      if (line.empty()) continue;
      const std::string path(line.substr(digest_digits + 2));
      expected_[path] = line.substr(0, digest_digits);
      claim(path);
    }
  }

  void tell_of_changes() {
    if (changed_.empty()) return;
    std::map<std::string_view, const std::string*> owners;
    for (const auto& [path, digest] : expected_) owners[digest] = &path;
    for (const auto& [path, digest] : changed_) {
      const auto owner = owners.find(digest);
      tell(owner == owners.end() ? "Changed: " + described(path) + "."
                                 : "Swapped: " + described(path) + " has the contents of " +
                                       printable(*owner->second) + ".");
    }
  }

  fs::path directory_;
  Verification& result_;
  std::set<std::string> unclaimed_;  // the files that are there, and in no list so far
  Digests expected_;
  Digests changed_;
};

}  // namespace

Verification verify_bundle(const fs::path& directory, const PublicKey& key,
                           std::optional<std::string> index) {
  if (!index && !fs::exists(fs::symlink_status(directory / index_file))) {
    return {.problems = {fmt::format("Taken out: {}. Or the export did not finish, or this is not "
                                     "a directory that `canary evidence` wrote.",
                                     index_file)}};
  }
  if (!index) index = plain_contents(directory / index_file);
  const auto payload = open_index(index.value_or(""), key);
  if (!payload) {
    return {.problems = {fmt::format("Changed: {}. Or another key than {} signed it.", index_file,
                                     key.id())}};
  }
  const auto said = Json::parse(*payload);
  if (said.at("version") != bundle_version) {
    throw std::runtime_error(fmt::format(
        "{} has version {} of the format, which a later release wrote.\nUpgrade this program.",
        directory.string(), cell(said.at("version"))));
  }
  Verification result{.index = *payload};
  Verifier(directory, result).verify(said);
  return result;
}

Json document_of(const Verification& verification, const PublicKey& key) {
  Json document{{"verified", verification.holds()}, {"key", key.id()}};
  if (!verification.index.empty()) {
    document.update(Json::parse(verification.index));
    document.erase("lists");
    document["files"] = verification.files;
  }
  document["problems"] = verification.problems;
  document["problems_left_out"] = verification.problems_left_out;
  return document;
}

std::string words_for(const Verification& verification) {
  if (!verification.holds()) {
    auto lines = verification.problems;
    if (verification.problems_left_out > 0)
      lines.push_back(fmt::format("And {} more.", verification.problems_left_out));
    return join(lines, "\n");
  }
  const auto index = Json::parse(verification.index);
  Table table;
  for (const char* name : {"environment", "since", "until", "exported_at", "runs"})
    table.push_back({name, cell(index.at(name))});
  for (const auto& [verdict, count] : index.at("verdicts").items())
    table.push_back({"  " + verdict, cell(count)});
  for (const char* name : {"attestations", "policies", "incidents"})
    table.push_back({name, cell(index.at(name))});
  auto lines = aligned(table);
  if (index.at("unsettled") > 0) {
    lines.push_back("Runs that were still open, or could still be revised: " +
                    cell(index.at("unsettled")) + ".");
  }
  if (const auto& count = index.at("decided_meanwhile").at("count"); count > 0)
    lines.push_back("Runs that got a verdict during the export: " + cell(count) + ".");
  return join(lines, "\n");
}

}  // namespace canary
