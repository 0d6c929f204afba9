#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// Measures how deep a TOML file nests, without parsing it. The parser recurses once for each level,
// so a long dotted key would overflow the stack. A pure function: safe on any thread.
namespace canary {

// Each part of a table's name or of a key is one level, and so is each list or inline table.
constexpr int max_toml_depth = 32;

// The first line that goes deeper than that, counting from 1. Past a syntax error the answer means
// nothing, but the parser stops there.
std::optional<std::size_t> line_nested_too_deep(std::string_view toml);

}  // namespace canary
