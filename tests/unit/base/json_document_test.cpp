#include "common/base/json_document.hpp"

#include <gtest/gtest.h>

namespace canary {
namespace {

TEST(JsonDocument, KeepsItsOrderAndTheLastOfARepeatedKey) {
  const auto document = parse_json(R"({"b":1,"a":[null,true,-2,0.5,"x",{},[]],"b":{"c":3}})");
  EXPECT_EQ(dump_json(document.value()), R"({"b":{"c":3},"a":[null,true,-2,0.5,"x",{},[]]})");
}

TEST(JsonDocument, MayHaveAnObjectOfAnySize) {
  std::string text = R"({"first":0)";
  for (int i = 0; i < 100'000; ++i) text += ",\"" + std::to_string(i) + "\":0";
  EXPECT_EQ(parse_json(text + "}").value().size(), 100'001);
}

TEST(JsonDocument, IsRefusedPastTheLimitOfDepth) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + R"("[[{")" + std::string(depth, ']');
  };
  EXPECT_TRUE(parse_json(nested(max_json_depth)));
  EXPECT_FALSE(parse_json(nested(max_json_depth + 1)));
  EXPECT_FALSE(parse_json(nested(100'000)));
  for (const char* text : {"", "{", "[1]]", "1 2", "NaN", "1e999", R"("\ud800")", "\"\xff\""})
    EXPECT_FALSE(parse_json(text)) << text;
}

}  // namespace
}  // namespace canary
