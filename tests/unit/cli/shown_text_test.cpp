#include <gmock/gmock.h>

#include "cli/output.hpp"
#include "cli/verdict/ci_files.hpp"

namespace canary {
namespace {

TEST(Aligned, CountsATerminalsColumns) {
  EXPECT_THAT(aligned({{"Zürich", "|"}, {"東京", "|"}, {"e\u0301", "|"}, {"a\n", "|"}}),
              testing::ElementsAre("Zürich  |", "東京    |", "e\u0301       |", "a\\x0a   |"));
}

TEST(Aligned, LetsAVeryLongCellMoveOnlyItsOwnRow) {
  const std::string cell(201, 'x');
  EXPECT_THAT(aligned({{"a", "|"}, {cell, "|"}}), testing::ElementsAre("a  |", cell + "  |"));
}

TEST(MarkdownSummary, ShowsTextAsTypedAndMakesNoLinks) {
  const struct {
    std::string typed, written;
  } cases[] = {
      {"team=Zürich 東京", "team=Zürich 東京"},
      {"see https://a.example/*b now", "see `https://a.example/*b` now"},
      {"(WWW.a.example) a@b.example @team", "`(WWW.a.example)` `a@b.example` `@team`"},
      {"`http://a|b`", "&#96;`http://a`&#124;b&#96;"},
      {"sni_mismatch _a_ <b>", "sni_mismatch &#95;a&#95; &#60;b&#62;"},
      {"a\x1b", "a&#92;x1b"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT(markdown_summary({.error = row.typed}, false),
                testing::HasSubstr("\n- " + row.written + "\n"));
  }
}

TEST(Junit, HasTextAsTypedAndNothingThatXmlForbids) {
  EXPECT_THAT(junit_xml({.error = "Zürich \uffff\xff<"}),
              testing::HasSubstr(R"(Zürich \xef\xbf\xbf\xff&#60;)"));
}

}  // namespace
}  // namespace canary
