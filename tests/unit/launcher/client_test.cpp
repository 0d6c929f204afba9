#include "launcher/client/client.hpp"

#include <gmock/gmock.h>

#include "common/model/plan/plan.hpp"

namespace canary {
namespace {

TEST(ClientProtocol, AcceptsOnlyItsOwnNumberInASuccess) {
  const auto ours = std::to_string(protocol_version);
  const auto next = std::to_string(protocol_version + 1);
  const struct {
    std::string_view name;
    int status;
    std::optional<std::string> protocol;
    bool is_refused;
  } cases[] = {
      {"a success with our number", 200, ours, false},
      {"a conflict with our number", 409, ours, false},
      {"a proxy's error", 502, std::nullopt, false},
      {"no reply", 0, std::nullopt, false},
      {"a success with no number", 201, std::nullopt, true},
      {"a success with an empty number", 200, "", true},
      {"a success with another number", 200, next, true},
      {"another server's refusal of our number", 409, next, true},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    try {
      require_same_protocol("http://server.test", row.status, row.protocol);
      EXPECT_FALSE(row.is_refused);
    } catch (const ApiError& error) {
      EXPECT_TRUE(row.is_refused);
      // Callers take a 409 to mean that the run has ended, and repeat what is transient.
      EXPECT_EQ(error.status, ApiError::wrong_server);
      EXPECT_FALSE(error.is_transient());
      EXPECT_THAT(error.what(), testing::HasSubstr("the client and the server together"));
    }
  }
}

}  // namespace
}  // namespace canary
