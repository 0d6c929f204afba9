#include "common/net/local_request.hpp"

#include <gtest/gtest.h>

namespace canary {
namespace {

TEST(LocalRequest, IsOneThatNoProxyCouldHaveBroughtIn) {
  const struct {
    std::string name, rest;
    bool is_local = false;
    std::string source = "127.0.0.1", destination = "127.0.0.1";
  } cases[] = {
      {"by address", "1.1\r\nHost: 127.0.0.1:8470", true},
      {"by name", "1.1\r\nHost: LocalHost", true},
      {"over IPv6", "1.1\r\nHost: [::1]:8470", true, "::1", "::1"},
      {"another machine", "1.1\r\nHost: localhost", false, "192.0.2.7", "192.0.2.1"},
      {"redirected to loopback", "1.1\r\nHost: localhost", false, "192.0.2.7"},
      {"a sidecar", "1.1\r\nHost: localhost", false, "127.0.0.6", "192.0.2.1"},
      {"the public name", "1.1\r\nHost: canary.example.com"},
      {"no host's name", "1.1\r\nHost: a b"},
      {"nginx with no settings", "1.0\r\nHost: 127.0.0.1:8470"},
      {"X-Forwarded-For", "1.1\r\nHost: localhost\r\nx-forwarded-for: 127.0.0.1"},
      {"X-Forwarded-Proto", "1.1\r\nHost: localhost\r\nX-Forwarded-Proto: https"},
      {"X-Real-IP", "1.1\r\nHost: localhost\r\nX-Real-Ip: 192.0.2.7"},
      {"Forwarded", "1.1\r\nHost: localhost\r\nForwarded: for=192.0.2.7"},
      {"Via", "1.1\r\nHost: localhost\r\nVia: 1.1 proxy"},
  };
  for (const auto& row : cases) {
    RequestReader reader({});
    reader.read("GET /metrics HTTP/" + row.rest + "\r\n\r\n");
    ASSERT_EQ(reader.state(), RequestReader::State::complete) << row.name;
    EXPECT_EQ(is_local_request(reader.parts(), Address::parse_ip(row.source).value(),
                               Address::parse_ip(row.destination).value()),
              row.is_local)
        << row.name;
  }
}

}  // namespace
}  // namespace canary
