#include <gmock/gmock.h>

#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/evidence/sighting_csv.hpp"
#include "common/evidence/signing.hpp"
#include "tests/unit/support/memory_disk.hpp"

namespace canary {
namespace {

SigningKey new_signing_key() {
  return SigningKey::from_private_pem(SigningKey::generate_pem()).value();
}

TEST(Envelope, HasTheMembersOfDsse) {
  EXPECT_THAT(to_json(sign_envelope(new_signing_key(), "type", "abc")),
              testing::StartsWith(
                  R"({"payloadType":"type","payload":"YWJj","signatures":[{"keyid":"","sig":")"));
}

TEST(Envelope, OpensOnlyUnchangedWithItsKeyAndType) {
  const auto key = new_signing_key();
  auto envelope = from_json<Envelope>(to_json(sign_envelope(key, "type", "abc")));
  EXPECT_EQ(open_envelope(envelope, key, "type"), "abc");
  EXPECT_FALSE(open_envelope(envelope, key, "other"));
  EXPECT_FALSE(open_envelope(envelope, new_signing_key(), "type"));
  envelope.payload = to_base64("abd");
  EXPECT_FALSE(open_envelope(envelope, key, "type"));
}

TEST(SightingCsv, HasNoTokenAndNoFormula) {
  const RawJson sightings{
      R"([{"time": "t", "node": "a", "seq": 7, "protocol": "dns", "source": "=1", "name": ")" +
      shaped_token() +
      R"(.x", "environment": null, "run": null, "check": "a;+b", "detail": {"k": 1}}])"};
  EXPECT_EQ(csv_rows(sightings), R"(t,a,7,dns,'=1,<token>.x,,,"a;'+b","{""k"":1}")"
                                 "\r\n");
}

}  // namespace
}  // namespace canary
