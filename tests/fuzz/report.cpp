#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/report/report_reader.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/unit/support/read_back.hpp"

void canary::fuzz(std::string_view input) {
  const auto parsed = parse_report(decode_user_text(input), "r1");
  const auto* report = std::get_if<Report>(&parsed);
  if (report == nullptr) return require(find_token(std::get<ReportRefusal>(parsed).reason).empty());
  require(test::reads_back(*report));
  for (const auto& [check, result] : *report) {
    const auto text = check + " " + result.detail;
    require(find_token(text).empty() && printable(text, text.size()) == text);
  }
}
