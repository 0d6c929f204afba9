#include "dns-authority/authority.hpp"

#include <gmock/gmock.h>

#include <random>

#include "common/base/bytes.hpp"
#include "common/base/dns_question.hpp"
#include "dns-authority/header.hpp"
#include "dns-authority/rate_limiter.hpp"
#include "tests/unit/support/dns_text.hpp"

namespace canary {
namespace {

Address ip(const char* text) { return Address::parse_ip(text).value(); }

const Authority& authority() {
  static const Authority made({{.name = "canary.test",
                                .addresses = {ip("192.0.2.1"), ip("192.0.2.2"), ip("2001:db8::1")},
                                .nameservers = {"ns1.canary.test"},
                                .records = {"www TXT hello"}},
                               {.name = "inner.canary.test",
                                .addresses = {ip("192.0.2.3")},
                                .nameservers = {"ns.other.test"}}});
  return made;
}

std::string ask(const std::string& message) {
  std::string reply;
  authority().answer(message, Transport::udp, ip("127.0.0.1"), reply);
  return reply;
}

TEST(Authority, GivesEachKindOfMessageItsCode) {
  const std::string name = " 0178 0663616e617279 0474657374 00 ";  // x.canary.test
  const std::string opt = " 00 0029 04d0 00000000 0000";
  constexpr int silence = -1;
  const struct {
    const char* what;
    std::string hex;
    int rcode;
  } cases[] = {
      {"a query", "0001 0000 0001 0000 0000 0000" + name + "0001 0001", 0},
      {"less than a header", "0001 0000 0001", silence},
      {"a response", "0001 8000 0001 0000 0000 0000" + name + "0001 0001", silence},
      {"an update", "0001 2800 0001 0000 0000 0000" + name + "0006 0001", 4},
      {"no question", "0001 0000 0000 0000 0000 0000", 1},
      {"half a question", "0001 0000 0001 0000 0000 0000" + name, 1},
      {"a trailing byte", "0001 0000 0001 0000 0000 0000" + name + "0001 0001 00", 1},
      {"two OPT records", "0001 0000 0001 0000 0000 0002" + name + "0001 0001" + opt + opt, 1},
      {"a short cookie",
       "0001 0000 0001 0000 0000 0001" + name + "0001 0001 00 0029 04d0 00000000 0005 000a 0001 00",
       1},
      {"a pointer to itself", "0001 0000 0001 0000 0000 0000 c00c 0001 0001", 1},
      {"a transfer", "0001 0000 0001 0000 0000 0000" + name + "00fc 0001", 5},
      {"class CHAOS", "0001 0000 0001 0000 0000 0000" + name + "0001 0003", 5},
      {"another zone", "0001 0100 0001 0000 0000 0000 0474657374 00 0001 0001", 5},
  };
  for (const auto& [what, hex, rcode] : cases) {
    const auto reply = ask(from_hex(hex).value());
    EXPECT_EQ(reply.empty() ? silence : reply[3] & 15, rcode) << what;
  }
}

TEST(Authority, AnswersFromTheInnermostZone) {
  EXPECT_THAT(dns_text(ask(dns_question("a.INNER.canary.test", "A", false))),
              testing::HasSubstr("a.inner.canary.test.\t0\tin\ta\t192.0.2.3"));
}

TEST(Authority, RepliesTheSameByItsFastPathAsThroughLdns) {
  std::mt19937 random(1);
  const char* names[] = {"canary.test",         "Www.canary.test", "a.B.canary.TEST",
                         "x.inner.canary.test", "ns1.canary.test", "rebind.x.canary.test",
                         "xcanary.test",        "y.canary.test"};
  const char* types[] = {"A", "AAAA", "TXT"};
  int fast = 0;
  for (int i = 0; i < 20'000; ++i) {
    auto message = dns_question(names[random() % 8], types[random() % 3], false);
    if (random() % 2 == 0) {
      message += from_hex("00 0029 1000 00008000 0000").value();
      set_section_count(message, Section::additional, 1);
    }
    for (auto changes = random() % 3; changes > 0; --changes) {
      message[random() % message.size()] = static_cast<char>(random());
    }
    std::string plain;
    std::string general;
    if (!authority().answer_plain(message, plain)) continue;
    ++fast;
    authority().answer_any(message, Transport::udp, {}, general);
    ASSERT_EQ(dns_text(plain), dns_text(general)) << to_hex(message);
  }
  EXPECT_GT(fast, 3000);
}

TEST(RateLimiter, CountsByPrefixAndBySecond) {
  using enum RateLimiter::Decision;
  RateLimiter limiter(2);
  std::vector<RateLimiter::Decision> decisions;
  for (const char* source : {"192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4", "192.0.2.5"}) {
    decisions.push_back(limiter.decide(ip(source), 7));
  }
  EXPECT_THAT(decisions, testing::ElementsAre(reply, reply, truncate, drop, truncate));
  EXPECT_EQ(limiter.decide(ip("192.0.2.1"), 8), reply);
}

}  // namespace
}  // namespace canary
