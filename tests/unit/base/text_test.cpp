#include "common/base/text.hpp"

#include <gtest/gtest.h>

#include <random>

#include "common/base/bytes.hpp"
#include "common/base/json_fields.hpp"

namespace canary {
namespace {

TEST(Printable, KeepsTextInAnyScript) {
  for (const std::string text : {"team=Zürich", "команда", "東京", "שלום", "می\u200cخواهم",
                                 "क्\u200dष", "👩\u200d💻", "❤\ufe0f", "a\u00a0b", "C:\\x41"})
    EXPECT_EQ(printable(text), text);
}

TEST(Printable, EscapesControlCharactersAndWhatIsNotUtf8) {
  const struct {
    std::string_view name, hex, shown;
  } cases[] = {
      {"NUL", "61 00 62", R"(a\x00b)"},
      {"escape", "1b 5b", R"(\x1b[)"},
      {"DEL", "7f", R"(\x7f)"},
      {"C1's CSI", "c29b", R"(\xc2\x9b)"},
      {"right-to-left override", "e280ae", R"(\xe2\x80\xae)"},
      {"an isolate", "e281a6", R"(\xe2\x81\xa6)"},
      {"the Arabic letter mark", "d89c", R"(\xd8\x9c)"},
      {"a line separator", "e280a8", R"(\xe2\x80\xa8)"},
      {"what XML forbids", "efbfbf", R"(\xef\xbf\xbf)"},
      {"Latin-1", "5a fc 72", R"(Z\xfcr)"},
      {"an overlong escape", "c09b", R"(\xc0\x9b)"},
      {"a surrogate", "eda080", R"(\xed\xa0\x80)"},
      {"past the last code point", "f4908080", R"(\xf4\x90\x80\x80)"},
      {"half a character, then a whole one", "e2 c3bc", R"(\xe2ü)"},
      {"half a character at the end", "61 e280", R"(a\xe2\x80)"},
  };
  for (const auto& row : cases)
    EXPECT_EQ(printable(from_hex(row.hex).value()), row.shown) << row.name;
}

TEST(Printable, CutsBetweenCharacters) {
  EXPECT_EQ(printable("a東京", 7), "a東京");
  for (const std::size_t limit : {4U, 5U, 6U}) EXPECT_EQ(printable("a東京", limit), "a東...");
}

TEST(Printable, OfBytesFromTheNetworkIsAscii) {
  EXPECT_EQ(printable_ascii("Zürich"), R"(Z\xc3\xbcrich)");
}

TEST(Printable, IsUnchangedByJsonAndByItself) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  const auto alphabet = from_hex("00 1b 22 5c 61 7f 80 9b a8 ae bf c2 c3 e2 ed ef f0 ff").value();
  for (int i = 0; i < 5000; ++i) {
    std::string bytes(random() % 12, ' ');
    for (char& byte : bytes) byte = alphabet[random() % alphabet.size()];
    const auto shown = printable(bytes, random() % 14);
    ASSERT_EQ(printable(shown), shown) << to_hex(bytes);
    ASSERT_EQ(from_json<std::string>(to_json(shown)), shown) << to_hex(bytes);
    ASSERT_EQ(printable(to_json(bytes)), to_json(bytes)) << to_hex(bytes);
  }
}

TEST(JsonText, HasItsControlCharactersEscapedAndTheSameValue) {
  const auto text = "Zürich" + from_hex("1b 7f c29b e280ae e280a9").value();
  EXPECT_EQ(to_json(text), R"("Zürich\u001b\u007f\u009b\u202e\u2029")");
  EXPECT_EQ(from_json<std::string>(to_json(text)), text);
  EXPECT_EQ(escape_json_controls("{\n\t\"ü\": 1}\n"), "{\n\t\"ü\": 1}\n");
}

}  // namespace
}  // namespace canary
