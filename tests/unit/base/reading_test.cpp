#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

#include "common/base/lines.hpp"
#include "common/base/log_text.hpp"

namespace canary {
namespace {

class FileInMemory {
 public:
  explicit FileInMemory(std::string_view contents) {
    write_file(path(), contents, Existing::replace);
  }
  [[nodiscard]] std::string path() const {
    return "/proc/self/fd/" + std::to_string(fileno(file_.get()));
  }

 private:
  OpenFile file_{fdopen(memfd_create("test", MFD_CLOEXEC), "r"), std::fclose};
};

std::vector<std::string> lines_in_file(std::string_view contents) {
  std::vector<std::string> lines;
  read_lines(FileInMemory(contents).path(), [&](std::size_t number, std::string_view line) {
    lines.emplace_back(line);
    EXPECT_EQ(number, lines.size());
  });
  return lines;
}

std::string utf16_bytes(std::u16string_view text, bool is_big_endian) {
  std::string bytes;
  for (const unsigned unit : u"\ufeff" + std::u16string(text)) {
    const auto high = static_cast<char>(unit >> 8U);
    const auto low = static_cast<char>(unit);
    bytes += is_big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

TEST(ReadFile, TakesUpToItsLimitAndNoMore) {
  const FileInMemory file(std::string(2048, 'a'));
  EXPECT_EQ(read_file(file.path(), 2048).size(), 2048);
  EXPECT_THROW(read_file(file.path(), 2047), FileTooLarge);
  EXPECT_THAT([] { read_file("/dev/zero", mebibyte); },
              testing::ThrowsMessage<FileTooLarge>(
                  testing::StartsWith("/dev/zero is over the limit of 1 MiB.\n")));
}

TEST(ReadFile, CanTakeOnlyTheEnd) {
  const FileInMemory file("abcdef");
  EXPECT_EQ(read_file_end(file.path(), 2), "ef");
  EXPECT_EQ(read_file_end(file.path(), 9), "abcdef");
}

TEST(ReadLines, EndsALineInEachWayAndDropsColours) {
  EXPECT_THAT(lines_in_file("\xef\xbb\xbfone\r\n\ntwo\r\r\x1b[1;31mthree\x1b[0m\nfour\x1b["),
              testing::ElementsAre("one", "", "two", "", "three", "four"));
  EXPECT_THAT(lines_in_file(""), testing::IsEmpty());
}

TEST(ReadLines, IsTheSameWhereverABlockEnds) {
  for (const std::size_t block : {8192U, 16384U}) {
    for (std::size_t size = block - 8; size <= block; ++size) {
      const auto expected = testing::ElementsAre(std::string(size, 'a') + "🐤", "", "b");
      const auto text = std::u16string(size, u'a') + u"🐤\r\n\r\nb";
      EXPECT_THAT(lines_in_file(std::string(size, 'a') + "🐤\r\n\r\nb"), expected);
      EXPECT_THAT(lines_in_file(utf16_bytes(text, false)), expected);
      EXPECT_THAT(lines_in_file(utf16_bytes(text, true)), expected);
    }
  }
}

TEST(ReadLines, RefusesALineWithNoEnd) {
  EXPECT_THAT([] { lines_in_file("a\nb\n" + std::string(2 * mebibyte, 'c')); },
              testing::ThrowsMessage<std::runtime_error>(
                  testing::HasSubstr(":3: the line is over the limit of 1 MiB.\n")));
}

TEST(ReadInputLine, HasALimit) {
  std::istringstream input("abc\n\nabcd\n");
  std::string line;
  EXPECT_TRUE(read_input_line(input, line, 3) && line == "abc");
  EXPECT_TRUE(read_input_line(input, line, 3) && line.empty());
  EXPECT_THROW(read_input_line(input, line, 3), FileTooLarge);
}

TEST(LoggedObjects, AreFoundOneByOneInsideOneThatIsTooLarge) {
  std::vector<std::string> found;
  find_logged_objects(R"({"a":{"b":1},"c":")" + std::string(4 * mebibyte, 'x') + R"(","d":{}})",
                      [&](const LoggedObject& object) { found.push_back(object.text); });
  EXPECT_THAT(found, testing::ElementsAre("", R"({"b":1})", "{}"));
}

}  // namespace
}  // namespace canary
