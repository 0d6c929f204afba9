#include "cli/serve/downloads.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "correlator/api/api.hpp"
#include "probe/loader/programs.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

// One TLS record. With a piece for each of the API's connections, their memory limit is just met.
constexpr std::size_t piece_bytes = 16 << 10;

}  // namespace

Downloads::Downloads() : directory_(programs_directory()) {}

std::vector<std::string> Downloads::names() const {
  std::vector<std::string> names;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(directory_, none))
    if (entry.path().extension() != ".gz") names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

HttpResponse Downloads::stream(const fs::path& path, const std::string& content_type) {
  std::shared_ptr<std::FILE> file = open_file(path, O_RDONLY);
  struct stat status{};
  if (fstat(fileno(file.get()), &status) != 0) throw_errno("cannot read " + path.string());
  const std::lock_guard lock(mutex_);
  std::erase_if(open_, [](const auto& one) { return one.second.expired(); });
  auto& shared = open_[{status.st_dev, status.st_ino}];
  if (auto same = shared.lock()) file = std::move(same);
  shared = file;
  return {.content_type = content_type,
          .streamed = {static_cast<std::size_t>(status.st_size), [file, at = off_t{0}]() mutable {
                         std::string piece(piece_bytes, '\0');
                         const auto count =
                             pread(fileno(file.get()), piece.data(), piece.size(), at);
                         piece.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
                         at += std::ssize(piece);
                         return piece;
                       }}};
}

std::optional<HttpResponse> Downloads::compressed_probe(const std::string& processor) {
  for (const auto& program : installed_probes().list) {
    if (program.processor == processor) return stream(program.path + ".gz", "application/gzip");
  }
  return std::nullopt;
}

HttpResponse Downloads::get(const std::string& name) try {
  auto offered = names();
  if (std::ranges::count(offered, name) > 0) {
    return stream(directory_ / name,
                  fs::path(name).has_extension() ? "text/plain" : "application/octet-stream");
  }
  std::erase_if(offered, [](const std::string& one) { return one.ends_with(".sha256"); });
  if (name != "SHA256SUMS" || offered.empty()) {
    return problem(404, "This server does not offer that program.\nIt has " +
                            (offered.empty() ? "none" : join(offered)) +
                            ". That of `./dev package` has all.");
  }
  HttpResponse sums{.content_type = "text/plain"};
  for (const auto& program : offered) sums.body += read_file(directory_ / (program + ".sha256"));
  return sums;
} catch (const std::system_error& error) {
  return problem(500, "The server cannot read its programs: " + error.code().message() +
                          ".\nInstall them again.");
}

}  // namespace canary
