#include "cli/serve/downloads.hpp"

#include <algorithm>
#include <fstream>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "correlator/api/api.hpp"
#include "probe/loader/programs.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

constexpr long max_downloads = 64;
constexpr std::size_t piece_bytes = 64 << 10;

HttpResponse stream(const fs::path& path, const std::shared_ptr<int>& slot) {
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary | std::ios::ate);
  if (!*file) throw_errno("cannot read " + path.string());
  const auto size = static_cast<std::size_t>(file->tellg());
  file->seekg(0);
  return {.content_type = path.has_extension() ? "text/plain" : "application/octet-stream",
          .streamed = {size, [file, slot] {
                         std::string piece(piece_bytes, '\0');
                         file->read(piece.data(), std::ssize(piece));
                         piece.resize(static_cast<std::size_t>(file->gcount()));
                         return piece;
                       }}};
}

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

HttpResponse Downloads::get(const std::string& name) const try {
  auto offered = names();
  if (std::ranges::count(offered, name) > 0) {
    if (in_progress_.use_count() <= max_downloads) return stream(directory_ / name, in_progress_);
    auto refusal = problem(503, "Too many downloads are under way.\nTry again.");
    refusal.headers = "Retry-After: 2\r\n";
    return refusal;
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
