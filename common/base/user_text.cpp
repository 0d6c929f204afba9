#include "common/base/user_text.hpp"

#include <boost/endian/arithmetic.hpp>
#include <boost/locale/encoding_utf.hpp>

namespace canary {
namespace {

template <typename Unit>
std::string transcode(std::string_view bytes) {
  const auto* units = reinterpret_cast<const Unit*>(bytes.data());
  return boost::locale::conv::utf_to_utf<char>(units, units + bytes.size() / sizeof(Unit));
}

}  // namespace

std::string decode_user_text(std::string_view bytes) {
  if (bytes.starts_with("\xfe\xff")) return transcode<boost::endian::big_uint16_t>(bytes.substr(2));
  if (bytes.starts_with("\xff\xfe"))
    return transcode<boost::endian::little_uint16_t>(bytes.substr(2));
  return std::string(bytes.starts_with("\xef\xbb\xbf") ? bytes.substr(3) : bytes);
}

std::string decode_stored_text(std::string_view bytes) {
  // A policy starts with ASCII, and in UTF-8 it has no zero byte.
  const auto zero = bytes.substr(0, 2).find('\0');
  const std::string mark = zero == 0 ? "\xfe\xff" : zero == 1 ? "\xff\xfe" : "";
  return decode_user_text(mark + std::string(bytes));
}

std::string read_user_text(const std::filesystem::path& path, std::size_t max_bytes) {
  return decode_user_text(read_file(path, max_bytes));
}

}  // namespace canary
