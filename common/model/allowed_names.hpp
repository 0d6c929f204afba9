#pragma once

#include "common/model/policy/policy.hpp"

namespace canary {

// In lower case and with no final dot; empty unless it is a host's name.
std::string host_name(std::string_view text);

// The policy's allowed names, and the names of its allowed targets' hosts.
std::vector<std::string> borrowable_names(const Policy& policy);

}  // namespace canary
