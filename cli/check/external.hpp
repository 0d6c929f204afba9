#pragma once

#include <string>
#include <string_view>

#include "common/model/report/report.hpp"

namespace canary {

// What a user's own probe script has said, by the convention of such scripts.
ProbeResult external_result(std::string_view output, std::string_view error_output, int status);

}  // namespace canary
