#include "cli/serve/metrics_keys.hpp"

#include <gtest/gtest.h>

#include "cli/serve/config.hpp"

namespace canary {
namespace {

TEST(MetricsAccess, NeedsAKeyThatMayReadInACopyThatIsNotTooOld) {
  using enum MetricsAccess;
  const struct {
    std::string name;
    std::optional<Role> role;
    std::optional<Duration> age;
    MetricsAccess expected;
  } cases[] = {
      {"a metrics key", Role::metrics, 0s, allowed},
      {"a read key", Role::read, 0s, allowed},
      {"an administrator's", Role::admin, 0s, allowed},
      {"one environment's", Role::run, 0s, wrong_role},
      {"a node's", Role::node, 0s, wrong_role},
      {"a revoked one", std::nullopt, 0s, unknown_key},
      {"during an outage", Role::read, 59min, allowed},
      {"a stranger learns nothing of the outage", std::nullopt, 59min, unknown_key},
      {"it may have been revoked elsewhere", Role::read, 61min, cannot_tell},
      {"started during an outage", std::nullopt, std::nullopt, cannot_tell},
  };
  for (const auto& row : cases)
    EXPECT_EQ(metrics_access(row.role, row.age), row.expected) << row.name;
}

TEST(Config, KnowsWhenAProxyIsInFrontOfTheApi) {
  const std::string open = "listen = { dns = '127.0.0.1:53', api = '0.0.0.0:8470' }\n";
  const struct {
    std::string text;
    bool is_behind_proxy;
  } cases[] = {
      {"", false},
      {"api.allow_plaintext = true", true},
      {"api.public_url = 'https://canary.example.com'", true},
      {"api.public_url = 'https://canary.example.com:8470'", true},
      {"api.public_url = 'http://localhost:9000'", false},
      {open + "api = { tls = true, public_url = 'https://canary.example.com:8470' }", false},
      {open + "api = { tls = true, public_url = 'https://canary.example.com' }", true},
      // On a listener that setting is about the way to the correlator.
      {open + "roles = ['listener']\napi.allow_plaintext = true\n"
              "correlator = { url = 'http://192.0.2.1:8470', key = 'k' }",
       false},
  };
  for (const auto& row : cases)
    EXPECT_EQ(parse_config(row.text, "f").api_is_behind_proxy, row.is_behind_proxy) << row.text;
}

}  // namespace
}  // namespace canary
