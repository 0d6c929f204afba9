#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/model/policy/policy.hpp"

// Reads a policy from the bytes of its TOML file. Each function sets all of the policy but its
// version and signer, or throws a SettingError that names the line. Safe on any thread.
namespace canary {

constexpr std::size_t max_policy_file_bytes = std::size_t{256} << 10U;

// What the id in a waiver names among the built-in checks. The catalogue's `built_in_check` says.
enum class BuiltInCheck : std::uint8_t { none, sweep, other };
using BuiltInLookup = BuiltInCheck (*)(std::string_view id);

Policy parse_policy(std::string_view bytes, const std::string& file_name, BuiltInLookup built_in);

// For a policy that was accepted once, perhaps by an earlier release. Its ids are not validated.
Policy parse_stored_policy(std::string_view bytes);

}  // namespace canary
