#include "common/base/time.hpp"

#include <gtest/gtest.h>

#include <random>

namespace canary {
namespace {

TEST(TimeText, IsReadInEachFormOfRfc3339) {
  const struct {
    std::string_view given, read;
  } cases[] = {
      {"2030-01-02", "2030-01-02T00:00:00.000000Z"},
      {"2030-01-02 03:04", "2030-01-02T03:04:00.000000Z"},
      {"2030-01-02t03:04:05z", "2030-01-02T03:04:05.000000Z"},
      {"2030-01-02T03:04:05.6Z", "2030-01-02T03:04:05.600000Z"},
      {"2030-01-02T03:04:05.123456789Z", "2030-01-02T03:04:05.123456Z"},
      {"2030-01-02T03:04:05+01:30", "2030-01-02T01:34:05.000000Z"},
      {"2030-01-02T03:04:05 0130", "2030-01-02T01:34:05.000000Z"},
      {"2030-01-02T03:04-01:00", "2030-01-02T04:04:00.000000Z"},
      {"2030-06-30T23:59:60Z", "2030-07-01T00:00:00.000000Z"},
      {"0227-01-31", "0227-01-31T00:00:00.000000Z"},
      {"9999-12-31T23:00:00-02:00", "9999-12-31T23:59:59.999999Z"},
  };
  for (const auto& row : cases) EXPECT_EQ(format_time(parse_time(row.given).value()), row.read);
}

TEST(TimeText, IsRefusedInAnyOtherForm) {
  for (const char* text : {"", "2030", "30-01-02", "12030-01-02", "2030-1-2", "2030-02-30",
                           "2030-00-01", "2030-01-02T", "2030-01-02Z", "2030-01-02T24:00",
                           "2030-01-02T03:60", "2030-01-02T03:04:05.", "2030-01-02T03:04+1",
                           "2030-01-02T03:04Z+01:00", "2030-01-02T03:04:05Zx", "-030-01-02"})
    EXPECT_FALSE(parse_time(text)) << text;
}

TEST(TimeText, ThatIsWrittenCanBeRead) {
  const auto first = parse_time("0000-01-01").value();
  const auto last = parse_time("9999-12-31T23:59:59.999999Z").value();
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  for (int i = 0; i < 5000; ++i) {
    const auto time = from_micros(static_cast<std::int64_t>(random()) / (1LL << (random() % 20)));
    ASSERT_EQ(parse_time(format_time(time)), std::clamp(time, first, last)) << to_micros(time);
  }
}

}  // namespace
}  // namespace canary
