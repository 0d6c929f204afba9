#include "common/base/json_fields.hpp"

#include <gmock/gmock.h>

namespace canary {
namespace {

enum class Colour : std::uint8_t { none, red };
constexpr std::array<std::string_view, 2> colour_names = {"", "red"};
constexpr const auto& names_of(Colour /*any*/) { return colour_names; }

struct Inner {
  std::uint16_t port = 7;

  CANARY_FIELDS(port)
};

struct Sample {
  std::string id;
  Colour colour = Colour::none;
  std::string note;
  std::optional<std::string> name;
  std::vector<Inner> list;
  std::map<std::string, bool> flags;
  Time at;
  RawJson rest;

  void fields(JsonFields& json) {
    json.required("id", id);
    json.if_set("color", colour);
    json.or_null("note", note);
    json.if_set("name", name);
    CANARY_MEMBERS(json, list, flags);
    json.time("at", at);
    json("rest", rest);
  }
};

TEST(JsonFields, WriteWhatTheyRead) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"id": "a", "unknown": 1, "list": null})",
       R"({"id":"a","note":null,"list":[],"flags":{},"at":"1970-01-01T00:00:00.000000Z","rest":null})"},
      {R"({"rest": {"b": [1], "a": 2}, "at": 1000000, "flags": {"x": true}, "list": [{}, {"port": 8}],
           "name": "", "note": "n", "color": "red", "id": "a"})",
       R"({"id":"a","color":"red","note":"n","name":"","list":[{"port":7},{"port":8}],)"
       R"("flags":{"x":true},"at":"1970-01-01T00:00:01.000000Z","rest":{"b":[1],"a":2}})"},
  };
  for (const auto& [given, written] : cases) {
    EXPECT_EQ(to_json(from_json<Sample>(given)), written);
    EXPECT_EQ(to_json(from_json<Sample>(written)), written);
  }
}

TEST(JsonFields, NameTheKeyThatIsWrong) {
  const std::pair<std::string, const char*> cases[] = {
      {"{", "the document must be JSON"},
      {std::string(40, '[') + std::string(40, ']'), "the document must be JSON"},
      {"[]", "the document must be an object"},
      {"{}", "'id' must be given"},
      {R"({"id": 1})", "'id' must be a string"},
      {R"({"id": "a", "color": "blue"})", "'color' must be one of red"},
      {R"({"id": "a", "list": {}})", "'list' must be a list"},
      {R"({"id": "a", "list": [{"port": 65536}]})", "'list.port' must be from 0 to 65535"},
      {R"({"id": "a", "list": [{"port": -1}]})", "'list.port' must be from 0 to 65535"},
      {R"({"id": "a", "flags": {"x": 1}})", "'flags' must be true or false"},
      {R"({"id": "a", "at": "noon"})", "'at' must be a time"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT([&] { from_json<Sample>(row.first); },
                testing::ThrowsMessage<JsonError>(testing::StrEq(row.second)));
  }
}

}  // namespace
}  // namespace canary
