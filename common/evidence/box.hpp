#pragma once

#include <string>
#include <string_view>

// A box that uses a standing token puts its name before it: "RANDOM.box-NAME.TOKEN". Any name
// becomes a valid DNS label. Safe on any thread.
namespace canary {

// Returns "RANDOM.box-NAME.". The random label keeps the name out of caches.
std::string box_prefix(std::string_view box);
// The name, in lower case, from text that has such a prefix before a token; else empty.
std::string box_in(std::string_view text);

}  // namespace canary
