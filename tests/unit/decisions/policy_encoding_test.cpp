#include <gmock/gmock.h>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/policy/policy_file.hpp"

namespace canary {
namespace {

std::string as_utf16_le(std::string_view ascii) {
  std::string bytes;
  for (const char letter : ascii) bytes += {letter, '\0'};
  return bytes;
}

TEST(PolicyEncoding, WhatWindowsSavesIsRead) {
  const std::string text =
      "approved_runtimes = [\"gvisor\"]\r\napproved_network_modes = [\"none\"]\r\n";
  const struct {
    std::string_view name;
    std::string bytes;
  } cases[] = {
      {"UTF-8", text},
      {"UTF-8 with a byte-order mark", "\xef\xbb\xbf" + text},
      {"UTF-16 with a byte-order mark", "\xff\xfe" + as_utf16_le(text)},
  };
  for (const auto& row : cases) {
    const auto policy = parse_policy(row.bytes, "policy.toml", built_in_check);
    EXPECT_THAT(policy.rules.approved_runtimes, testing::ElementsAre("gvisor")) << row.name;
    EXPECT_THAT(policy.rules.approved_network_modes, testing::ElementsAre("none")) << row.name;
    EXPECT_EQ(policy.rules.sha256, to_hex(sha256(row.bytes))) << row.name;
  }
}

}  // namespace
}  // namespace canary
