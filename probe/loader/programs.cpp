#include "probe/loader/programs.hpp"

#include <zlib.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/files.hpp"

namespace canary {
namespace {

constexpr const char* processors[] = {"x86_64", "aarch64"};
constexpr std::size_t sha256_digits = 64;
constexpr std::size_t most_program_bytes = 16 << 20;
// Some commands relay their input line by line, and limit a line's length.
constexpr std::size_t line_letters = 1024;

std::string gunzip(const std::string& compressed) {
  std::string program(most_program_bytes, '\0');
  z_stream stream{.next_in = const_cast<Bytef*>(unsigned_data(compressed)),
                  .avail_in = static_cast<uInt>(compressed.size()),
                  .next_out = reinterpret_cast<Bytef*>(program.data()),
                  .avail_out = most_program_bytes};
  constexpr int gzip_format = 16 + MAX_WBITS;
  const bool is_whole =
      inflateInit2(&stream, gzip_format) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!is_whole) throw std::runtime_error("canary-probe is damaged.\nInstall the package again.");
  program.resize(stream.total_out);
  return program;
}

}  // namespace

std::filesystem::path programs_directory() {
  std::error_code unseen;  // then there are no programs
  return std::filesystem::read_symlink("/proc/self/exe", unseen).parent_path().parent_path() /
         "lib" / "egress-canary";
}

ProbePrograms installed_probes() {
  std::vector<ProbeProgram> list;
  for (const std::string processor : processors) {
    const std::string path = programs_directory() / ("canary-probe-linux-" + processor);
    if (std::error_code unseen; std::filesystem::exists(path + ".gz", unseen))
      list.push_back({processor, read_file(path + ".sha256").substr(0, sha256_digits), path});
  }
  return {list, [list](const std::string& processor) {
            const auto found = std::ranges::find(list, processor, &ProbeProgram::processor);
            return found == list.end() ? "" : read_file(found->path + ".gz");
          }};
}

std::string encoded_probe(const ProbePrograms& programs, const std::string& processor,
                          bool is_compressed) {
  const auto bytes = programs.compressed(processor);
  const auto text = to_base64(is_compressed || bytes.empty() ? bytes : gunzip(bytes));
  std::string lines;
  for (std::size_t at = 0; at < text.size(); at += line_letters)
    lines.append(text, at, line_letters).append("\n");
  return lines;
}

void to_json(Json& json, const ProbeProgram& program) {
  json = {{"processor", program.processor}, {"sha256", program.sha256}};
}

void from_json(const Json& json, ProbeProgram& program) {
  program = {json.at("processor"), json.at("sha256")};
}

}  // namespace canary
