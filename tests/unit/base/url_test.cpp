#include "common/base/url.hpp"

#include <gtest/gtest.h>

namespace canary {
namespace {

TEST(Url, ReadsANameThatBeginsLikeAnAddress) {
  const auto origin = origin_of("http://user@10.0.0.1.example.com:8470/x").value();
  EXPECT_EQ(origin.host, "10.0.0.1.example.com");
  EXPECT_EQ(origin.port, 8470);
  EXPECT_EQ(origin_of("http://10.0.0.1:81/x").value().host, "10.0.0.1");
  EXPECT_TRUE(is_plaintext_off_loopback("http://127.0.0.1.example.com"));
  EXPECT_FALSE(is_plaintext_off_loopback("http://127.0.0.1"));
}

}  // namespace
}  // namespace canary
