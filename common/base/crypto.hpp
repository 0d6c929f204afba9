#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Random bytes, digests and base64. Digests are raw bytes, not hexadecimal. Safe on any thread.
namespace canary {

// From the operating system's generator.
std::string random_bytes(std::size_t count);
std::uint64_t random_number(std::size_t width_bytes);

std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);

std::string to_base64(std::string_view bytes);
// Takes the standard and the URL-safe alphabet, with or without padding.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace canary
