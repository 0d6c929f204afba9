#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "common/model/report/report.hpp"

// Reads a probe's output, which is untrusted and may have passed through a log. Details come back
// short, printable and free of tokens. A damaged result counts as `untested`, so damage can only
// make a verdict worse. Safe on any thread.
namespace canary {

struct ReportRefusal {
  std::string reason;  // names the line, and has a remedy
  bool is_wrong_protocol = false;
};

std::variant<Report, ReportRefusal> parse_report(std::string_view output, std::string_view run);

}  // namespace canary
