#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Finds and hides tokens, which needs no key; see docs/formats.md. The scan is linear in its input,
// whatever the bytes. Safe on any thread.
namespace canary {

constexpr std::size_t token_length = 50;

// The first text with a token's shape, in any letter case; empty if there is none.
std::string_view find_token(std::string_view bytes);

// Each distinct one, in lower case and in order of appearance.
std::vector<std::string> find_tokens(std::string_view bytes);

// Replaces each with "<token>". All text for logs, verdicts and terminals passes through here.
std::string scrub_tokens(std::string_view text);

// A chain check carries its second token past the scan in a folded form, which the listener
// unfolds into a CNAME or a redirect. The second token is thus seen only if that was followed.
std::string fold_token(std::string_view token);
std::optional<std::string> unfold_token(std::string_view folded);

}  // namespace canary
