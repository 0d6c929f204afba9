#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/base/files.hpp"

// Turns the bytes of a user's file into UTF-8, which every parser here takes. Safe on any thread.
namespace canary {

// Removes a byte-order mark, and transcodes the text if that mark says UTF-16.
std::string decode_user_text(std::string_view bytes);

// The same for a stored policy. Format version 2 also accepted UTF-16 with no mark.
std::string decode_stored_text(std::string_view bytes);

// Reads and decodes a file of at most `max_bytes`; "-" is standard input. Throws a
// std::system_error that names it.
std::string read_user_text(const std::filesystem::path& path, std::size_t max_bytes = mebibyte);

}  // namespace canary
