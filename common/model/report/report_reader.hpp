#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "common/model/report/report.hpp"

// Reads a probe's output, which is untrusted and may have passed through a log. Details come back
// short, printable and free of tokens. A damaged result counts as `untested`, so damage can only
// make a verdict worse. Safe on any thread.
namespace canary {

// Of all that COMMAND prints, or of the file that holds a report.
constexpr std::size_t max_probe_output_bytes = std::size_t{64} << 20U;

struct ReportRefusal {
  std::string reason;  // names the line, and has a remedy
  bool is_wrong_protocol = false;
};

std::variant<Report, ReportRefusal> parse_report(std::string_view output, std::string_view run);

}  // namespace canary
