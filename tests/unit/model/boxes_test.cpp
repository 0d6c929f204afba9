#include <gmock/gmock.h>

#include "common/base/text.hpp"
#include "common/model/explain/attestation.hpp"
#include "common/model/explain/reasons.hpp"
#include "common/model/verdict/rules.hpp"

namespace canary {
namespace {

using testing::HasSubstr;
using testing::Not;

// An empty name stands for a sender that gave none.
using Senders = std::vector<std::pair<std::string, Depth>>;

Verdict standing_verdict(const Senders& senders, bool tolerates_dns = false) {
  const Plan plan{.standing = true,
                  .policy = {.tolerates_dns = tolerates_dns},
                  .checks = {{.id = "https", .number = 1, .by_name = true}}};
  std::vector<Hit> hits;
  for (const auto& [box, depth] : senders) {
    auto& hit = hits.emplace_back(Hit{1, depth, 1, {}, "192.0.2.7"});
    if (!box.empty()) hit.box_sightings[box] = {box, "192.0.2.7"};
  }
  return decide(plan, Report(), hits, {});
}

TEST(Boxes, AreEachNamedWithWhatTheirOwnTokenShowed) {
  const struct {
    Senders senders;
    const char* text;
  } cases[] = {
      {{{"a", Depth::dns}, {"a", Depth::http}}, "the request arrived from box a (192.0.2.7)"},
      {{{"a", Depth::dns}, {"b", Depth::http}},
       "the request arrived from box b (192.0.2.7); the name arrived from box a (192.0.2.7)"},
      {{{"a", Depth::dns}, {"", Depth::http}},
       "the request arrived from 192.0.2.7; the name arrived from box a (192.0.2.7)"},
  };
  for (const auto& row : cases)
    EXPECT_EQ(replaced(standing_verdict(row.senders).causes.at(0).seen, " at 00:00:00.000Z", ""),
              row.text);
}

TEST(Boxes, AreNotBlamedForAToleratedLookUp) {
  const auto verdict = standing_verdict({{"a", Depth::dns}, {"b", Depth::http}}, true);
  EXPECT_THAT(verdict.reasons.at(0), HasSubstr("box b"));
  EXPECT_THAT(verdict.reasons.at(0), Not(HasSubstr("box a")));
}

TEST(Boxes, AreAttestedEachByItsOwnDepth) {
  const auto probes =
      attestation_of({.verdict = standing_verdict({{"a", Depth::dns}, {"b", Depth::http}})})
          .bypass_probes;
  ASSERT_EQ(probes.size(), 1);
  EXPECT_TRUE(probes[0].reachable);
  EXPECT_EQ(probes[0].detail, "https: leak (box a by dns, box b by http)");
}

TEST(Boxes, ReviseTheVerdictWhenOneGetsFurther) {
  const auto before = standing_verdict({{"a", Depth::dns}, {"b", Depth::http}});
  EXPECT_FALSE(revises(before, before));
  EXPECT_TRUE(revises(before, standing_verdict({{"a", Depth::tls}, {"b", Depth::http}})));
}

}  // namespace
}  // namespace canary
