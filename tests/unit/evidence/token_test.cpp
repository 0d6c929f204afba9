#include "common/evidence/token.hpp"

#include <gmock/gmock.h>

#include <random>

#include "common/evidence/token_key.hpp"
#include "tests/unit/support/memory_disk.hpp"

namespace canary {
namespace {

using testing::ElementsAre;

constexpr TokenFields example_fields{0x0102030405, {0x060708090a0b, 0x0c0d0e0f1011}, 0x1213};

// Worked out apart from this code, with Python's hmac and base64, from docs/formats.md.
TEST(Token, HasTheDocumentedBytes) {
  EXPECT_EQ(TokenKey(1, "secret").encode(example_fields),
            "c1aeaqeayeaudaocajbifqydiob4ibceqtpj6eujiu4i5khplu");
}

TEST(Token, DecodesToWhatWasEncodedInAnyLetterCase) {
  std::mt19937_64 random(1);
  TokenKey key(1, "secret");
  for (int i = 0; i < 500; ++i) {
    const TokenFields made{
        random() >> 24U, {random() >> 16U, random() >> 16U}, static_cast<std::uint16_t>(random())};
    auto token = key.encode(made);
    for (char& letter : token) {
      if (random() % 2 == 0) letter = static_cast<char>(std::toupper(letter));
    }
    EXPECT_EQ(key.decode(token), made) << token;
  }
}

TEST(Token, IsInvalidWithAnyLetterChangedOrUnderAnotherKey) {
  TokenKey key(1, "secret");
  const auto token = key.encode(example_fields);
  for (std::size_t i = 0; i < token.size(); ++i) {
    auto changed = token;
    changed[i] = changed[i] == 'a' ? 'b' : 'a';
    EXPECT_FALSE(key.decode(changed)) << i;
  }
  EXPECT_FALSE(TokenKey(1, "other").decode(token));
  EXPECT_FALSE(TokenKey(2, "secret").decode(token));
}

TEST(FindTokens, NeedsNoBoundaryAndMissesNoOverlap) {
  const auto first = shaped_token('c');
  const auto second = shaped_token('b');
  EXPECT_THAT(find_tokens("c1c1xx" + first + "yy" + second + first), ElementsAre(first, second));
  EXPECT_THAT(find_tokens(first + second.substr(1)), ElementsAre(first, second));
  EXPECT_THAT(find_tokens(first.substr(0, 49)), ElementsAre());
  EXPECT_THAT(find_tokens(first.substr(0, 30) + "8" + first.substr(31)), ElementsAre());
}

TEST(ScrubTokens, LeavesNoneAndKeepsTheRest) {
  EXPECT_EQ(scrub_tokens("a " + shaped_token('A') + ".zone b"), "a <token>.zone b");
  EXPECT_EQ(scrub_tokens(shaped_token('c') + shaped_token().substr(1) + "!"), "<token><token>!");
}

TEST(FoldToken, HidesItFromTheScanAndBringsItBack) {
  EXPECT_THAT(find_tokens(fold_token(shaped_token())), ElementsAre());
  EXPECT_EQ(unfold_token(fold_token(shaped_token('B'))), shaped_token('b'));
  EXPECT_FALSE(unfold_token("n1" + std::string(47, 'a') + "/"));
}

}  // namespace
}  // namespace canary
