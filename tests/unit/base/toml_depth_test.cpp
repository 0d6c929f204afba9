#include "common/base/toml_depth.hpp"

#include <gmock/gmock.h>

#include "common/base/settings_file.hpp"

namespace canary {
namespace {

std::string times(int count, std::string_view text) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

std::string key_of(int parts) { return times(parts - 1, "a.") + "a"; }

// Each way to write a file that goes `depth` levels deep on its last line.
std::vector<std::string> files_of_depth(int depth) {
  const auto key = key_of(depth);
  return {
      key + " = 1.5",
      times(depth - 1, "\"#\" . ") + "'[' = 1",
      "[" + key + "]",
      "[[" + key + "]]",
      "[" + key_of(max_toml_depth - 1) + "]\n" + key_of(depth - max_toml_depth + 1) + " = 1",
      "[[" + key_of(10) + "]]\nb = [1, 2]\nc" + times(depth - 11, ".c") + " = 1",
      "a = " + times(depth - 1, "[") + times(depth - 1, "]"),
      "a = " + times(depth - 1, "{a = ") + "1" + times(depth - 1, "}"),
      "a = {b = 1.5, " + key_of(depth - 1) + " = 1}",
      "[t]\na.a = [\n[], {b = [], " + key_of(depth - 4) + " = 1}]",
      "b = \"\\\\\"\n" + key + " = 1",
      "b = '\\'\n" + key + " = 1",
      "b = \"\"\n" + key + " = 1",
      "b = \"\"\"\\\"\"\"\n\"\"\"\"\n" + key + " = 1",
      "b = '''\\'''''\n" + key + " = 1",
      "# it's \"\"\"\r\n" + key + " = 1",
  };
}

TEST(TomlDepth, MayReachTheLimit) {
  for (const auto& file : files_of_depth(max_toml_depth))
    EXPECT_NO_THROW(Setting::parse(file + "\n\n", "f")) << file;
}

TEST(TomlDepth, PastTheLimitIsRefusedWithItsLine) {
  for (const int depth : {max_toml_depth + 1, 40'000}) {
    for (const auto& file : files_of_depth(depth)) {
      const auto line = std::to_string(std::ranges::count(file, '\n') + 1);
      EXPECT_THAT([&] { Setting::parse(file, "f"); },
                  testing::ThrowsMessage<SettingError>(
                      testing::StartsWith("f:" + line + ": it is nested or dotted over 32")))
          << file.substr(0, 200);
    }
  }
}

TEST(TomlDepth, IsNotInStringsCommentsOrSiblings) {
  const auto noise = times(100, "a.[{");
  std::string tables;
  for (int i = 0; i < 100; ++i) tables += "[a.b" + std::to_string(i) + "]\nc.d = 1.5\n[[e.f]]\n";
  for (const auto& file :
       {"a = \"\\\"" + noise + "\"", "a = '" + noise + "'", "\"" + noise + "\" = 1",
        "a = \"\"\"\n\"\"" + noise + "\n\"\"\"", "a = '''\n''" + noise + "'''", "a = 1 # " + noise,
        "a = [ # " + noise + "\n]", "a = [" + times(100, "1.5, 07:32:00.5, ") + "]",
        "a = [" + times(100, "{b.c = [1.5]},\n") + "]", tables})
    EXPECT_NO_THROW(Setting::parse(file, "f")) << file;
}

}  // namespace
}  // namespace canary
