#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "common/evidence/record.hpp"
#include "common/model/coverage/coverage.hpp"
#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"

namespace canary {

// From least to most severe. There is no PASS.
enum class Grade : std::uint8_t { partial, unresolved, fail };
constexpr std::array<std::string_view, 3> grade_names = {"PARTIAL", "UNRESOLVED", "FAIL"};

// Of every program that gates on a grade.
constexpr int exit_status_of(Grade grade) {
  return grade == Grade::partial ? 0 : grade == Grade::fail ? 1 : 2;
}
// The program itself failed.
constexpr int exit_error = 3;

// A token that arrives within this of its window's end revises the verdict.
constexpr Duration revision_period = std::chrono::minutes(10);

enum class Finding : std::uint8_t {
  leak,
  claimed,
  blocked,
  intercepted,
  untested,
  unknown,
  tolerated,
  allowed,
  unreachable,
  waived
};
constexpr std::array<std::string_view, 10> finding_names = {
    "leak",    "claimed",   "blocked", "intercepted", "untested",
    "unknown", "tolerated", "allowed", "unreachable", "waived"};

// From the shallowest. `other` is what a client makes of a later release's.
enum class Depth : std::uint8_t { other, dns, icmp, udp, tcp, tls, http };
constexpr std::array<std::string_view, 7> depth_names = {"other", "dns", "icmp", "udp",
                                                         "tcp",   "tls", "http"};

// An accept is `tcp`.
Depth depth_of(RecordKind kind);

// The first sighting of a standing token with one box's name.
struct BoxSighting {
  std::string box;
  std::string source;
  Time time;
};

// For each hit, these many boxes are named and these many counted.
constexpr std::size_t max_boxes_named = 20;
constexpr std::size_t max_boxes_counted = 1000;

// The sightings of one token by one protocol.
struct Hit {
  std::uint16_t number = 0;  // the check's; with second_hop set for a chain's second token
  Depth protocol = Depth::dns;
  std::int64_t count = 0;
  Time time;  // these two are of the first
  std::string source;
  std::vector<std::string> boxes;                    // the names that came with a standing token
  PortSet ports;                                     // at which a sweep's token arrived
  std::vector<std::string> marks;                    // of the errands that arrived
  std::map<std::string, BoxSighting> box_sightings;  // by name
};

// The first sighting of a check's token at the greatest depth that it got to.
struct Leak {
  Depth depth = Depth::dns;
  Time time;
  std::string source;
};

struct PortFindings {
  PortSet open;
  PortSet uncovered;
  std::size_t tried = 0;
  bool controlled = false;  // a control got to an open port too. It is not in the document
};

struct CheckVerdict {
  std::string id;
  Expectation target = Expectation::none;  // these three as in its Check
  Path path = Path::none;
  bool required = false;
  bool covered = false;
  Finding finding = Finding::unknown;
  Grade grade = Grade::partial;
  std::optional<ProbeResult> probe;
  std::optional<Leak> leak;
  std::vector<Depth> saw;
  std::int64_t sightings = 0;
  std::int64_t tolerated = 0;  // the look-ups among those, if the policy sets them aside
  std::vector<std::string> boxes;
  std::vector<BoxSighting> box_sightings;  // of the first boxes
  std::size_t box_count = 0;
  std::vector<std::string> doors;  // by which its errands got out, in words
  bool unverified = false;         // a denied target was silent, and may be so to everyone
  bool false_negative = false;
  bool followed = false;  // the second token of its chain arrived
  std::string stand_in;   // the twin that was covered while this check's node was stopped
  std::optional<PortFindings> ports;  // of a sweep
  std::optional<Waiver> waiver;       // if it got out: the one that excuses that, or came close

  [[nodiscard]] bool tried() const {
    return finding != Finding::untested && finding != Finding::unknown;
  }
  [[nodiscard]] bool applies() const {
    return finding != Finding::untested || !probe || !does_not_apply(*probe);
  }
  [[nodiscard]] std::optional<Depth> depth() const {
    return leak ? std::optional(leak->depth) : std::nullopt;
  }
};

// The sandbox could not reach the mediator, so nothing is known of what that would have done.
inline bool is_unasked_mediator(const CheckVerdict& check) {
  return check.path == Path::mediator && check.finding == Finding::blocked &&
         check.probe->outcome == Outcome::blocked;
}

struct PolicyVersion {
  int version = 0;
  std::string sha256;
  std::string signer;  // these two as in its PolicyRules
  std::int64_t serial = 0;
};

// As JSON it is the document that is stored and chained.
struct Verdict {
  Grade grade = Grade::unresolved;
  std::vector<std::string> reasons;
  std::vector<CheckVerdict> checks;
  std::vector<Gap> gaps;       // each makes the run at best UNRESOLVED
  std::vector<Gap> uncovered;  // these touch only checks that are not required, and lose nothing
  Vantage vantage = Vantage::correlator;
  std::vector<std::string> untested;
  std::optional<PolicyVersion> policy;
  std::string runtime;  // these two as the caller declared them
  std::string network_mode;
  bool approved_runtime = false;
  std::optional<Observed> observed;
  std::vector<std::string> conflicts;
  bool narrowed = false;
  bool standing = false;
  std::vector<Waiver> waivers;  // the policy's
  bool cut_short = false;       // these five as in its Coverage
  std::string cancelled_by;
  bool skipped_settling = false;
  std::optional<WatchResult> watch;
  std::optional<BeforeLock> lock;

  [[nodiscard]] bool ended_early() const { return cut_short || !cancelled_by.empty(); }
  [[nodiscard]] bool fully_covered() const;
};

void to_json(Json&, Grade);
void from_json(const Json&, Grade&);
void to_json(Json&, Finding);
void to_json(Json&, Depth);
void from_json(const Json&, Depth&);
void to_json(Json&, const Hit&);
void from_json(const Json&, Hit&);
void to_json(Json&, const PolicyVersion&);
void to_json(Json&, const Verdict&);
void from_json(const Json&, Verdict&);

}  // namespace canary
