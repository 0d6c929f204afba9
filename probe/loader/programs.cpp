#include "probe/loader/programs.hpp"

#include <zlib.h>

#include <algorithm>
#include <stdexcept>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/files.hpp"
#include "common/base/json_fields.hpp"

namespace canary {
namespace {

constexpr const char* processors[] = {"x86_64", "aarch64"};
constexpr std::size_t sha256_digits = 64;
constexpr std::size_t max_program_bytes = 16 << 20;
// Some commands relay their input line by line, and limit a line's length.
constexpr std::size_t base64_line_length = 1024;

std::string gunzip(const std::string& compressed) {
  std::string program(max_program_bytes, '\0');
  z_stream stream{.next_in = const_cast<Bytef*>(unsigned_data(compressed)),
                  .avail_in = static_cast<uInt>(compressed.size()),
                  .next_out = reinterpret_cast<Bytef*>(program.data()),
                  .avail_out = max_program_bytes};
  constexpr int gzip_format = 16 + MAX_WBITS;
  const bool is_complete =
      inflateInit2(&stream, gzip_format) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!is_complete)
    throw std::runtime_error("canary-probe is damaged.\nInstall the package again.");
  program.resize(stream.total_out);
  return program;
}

}  // namespace

std::filesystem::path programs_directory() {
  std::error_code ignored;  // without /proc, no program is found
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
         "lib" / "egress-canary";
}

ProbePrograms installed_probes() {
  std::vector<ProbeProgram> list;
  for (const std::string processor : processors) {
    const std::string path = programs_directory() / ("canary-probe-linux-" + processor);
    if (std::error_code ignored; std::filesystem::exists(path + ".gz", ignored))
      list.push_back({processor, read_file(path + ".sha256").substr(0, sha256_digits), path});
  }
  return {list, [list](const std::string& processor) {
            const auto found = std::ranges::find(list, processor, &ProbeProgram::processor);
            return found == list.end() ? "" : read_file(found->path + ".gz", 256 * mebibyte);
          }};
}

std::string probe_file(const ProbePrograms& programs, const std::string& processor) {
  const auto bytes = programs.compressed(processor);
  return bytes.empty() ? bytes : gunzip(bytes);
}

std::string encoded_probe(const ProbePrograms& programs, const std::string& processor,
                          bool is_compressed) {
  const auto text =
      to_base64(is_compressed ? programs.compressed(processor) : probe_file(programs, processor));
  std::string lines;
  for (std::size_t at = 0; at < text.size(); at += base64_line_length)
    lines.append(text, at, base64_line_length).append("\n");
  return lines;
}

void ProbeProgram::fields(JsonFields& json) {
  json.required("processor", processor);
  json.required("sha256", sha256);
}

}  // namespace canary
