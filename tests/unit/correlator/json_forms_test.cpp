#include <gtest/gtest.h>

#include "correlator/api/call.hpp"
#include "correlator/coverage/stream.hpp"
#include "correlator/decode/decode.hpp"

namespace canary {
namespace {

TEST(OpenRunRequest, TakesPortsAsTextANumberOrAList) {
  const struct {
    std::string_view json;
    PortSet ports;
  } cases[] = {{R"("22-23")", PortSet(22, 23)},
               {"22", PortSet(22, 22)},
               {R"([22, "23"])", PortSet(22, 23)},
               {"[]", PortSet()}};
  for (const auto& row : cases)
    EXPECT_EQ(require_ports(from_json<api::PortList>(row.json)), row.ports) << row.json;
  for (const auto* json : {"0", "true", "[[22]]", "[null]", "{}"})
    EXPECT_THROW(require_ports(from_json<api::PortList>(json)), Refusal) << json;
}

TEST(OpenRunRequest, TakesAnyScalarAsALabel) {
  const auto labels =
      from_json<api::OpenRunRequest>(R"({"labels": {"a": "x", "b": 7, "c": [7]}})").labels;
  EXPECT_EQ(labels.at("a").text, "x");
  EXPECT_EQ(labels.at("b").text, "7");
  EXPECT_FALSE(labels.at("b").is_list_or_object);
  EXPECT_TRUE(labels.at("c").is_list_or_object);
}

TEST(SightingDetail, KeepsEachMemberWhereItWasFirstSet) {
  SightingDetail detail;
  detail.set_text("target", "old");
  detail.set_number("bytes", 7);
  detail.set_flag("tls", false);
  detail.set_text("target", R"("\)");
  EXPECT_EQ(detail.json(), R"({"target":"\"\\","bytes":7,"tls":false})");
}

TEST(Stream, ReadsBackAnyCursorThatANodeCanSend) {
  const Stream stream{.id = "s", .last_index = {7, UINT64_MAX}};
  EXPECT_EQ(from_json<Stream>(to_json(stream)).last_index, stream.last_index);
}

}  // namespace
}  // namespace canary
