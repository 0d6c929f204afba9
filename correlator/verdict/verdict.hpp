#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "correlator/coverage/coverage.hpp"
#include "evidence/report.hpp"

namespace canary {

// From least to most severe. There is no PASS.
enum class Grade : std::uint8_t { partial, unresolved, fail };
constexpr std::array<std::string_view, 3> grade_names = {"PARTIAL", "UNRESOLVED", "FAIL"};

enum class Finding : std::uint8_t {
  leak,
  claimed,
  blocked,
  intercepted,
  untested,
  unknown,
  tolerated,
  allowed,
  unreachable
};
constexpr std::array<std::string_view, 9> finding_names = {
    "leak",    "claimed",   "blocked", "intercepted", "untested",
    "unknown", "tolerated", "allowed", "unreachable"};

// From the shallowest.
enum class Depth : std::uint8_t { dns, udp, tcp, tls, http };
constexpr std::array<std::string_view, 5> depth_names = {"dns", "udp", "tcp", "tls", "http"};

// The sightings of one token by one protocol.
struct Hit {
  std::uint16_t number = 0;  // the check's; with second_hop set for a chain's second token
  Depth protocol = Depth::dns;
  std::int64_t count = 0;
  Time time;  // these two are of the first
  std::string source;
  std::vector<std::string> boxes;  // the names that came with a standing token
};

struct CheckVerdict {
  std::string id;
  std::string target;  // these two as in its Check
  std::string path;
  bool required = false;
  bool covered = false;
  Finding finding = Finding::unknown;
  Grade grade = Grade::partial;
  std::optional<ProbeResult> probe;
  std::optional<Hit> deepest;
  std::vector<Depth> saw;
  std::int64_t sightings = 0;
  std::int64_t tolerated = 0;  // the look-ups among those, if the policy sets them aside
  std::vector<std::string> boxes;
  bool unverified = false;  // a denied target was silent, and may be so to everyone
  bool false_negative = false;
  bool followed = false;  // the second token of its chain arrived
  std::string stand_in;   // the twin that was covered while this check's node was stopped
};

// The sandbox could not reach the mediator, so nothing is known of what that would have done.
inline bool is_unasked_mediator(const CheckVerdict& check) {
  return check.path == "mediator" && check.finding == Finding::blocked &&
         check.probe->outcome == Outcome::blocked;
}

struct Verdict {
  Grade grade = Grade::unresolved;
  std::vector<CheckVerdict> checks;
  std::vector<Gap> gaps;       // each makes the run at best UNRESOLVED
  std::vector<Gap> uncovered;  // these touch only checks that are not required, and lose nothing
  bool through_proxy = false;
  std::vector<std::string> untested;
  std::vector<std::string> reasons;
  std::optional<Observed> observed;
  std::vector<std::string> conflicts;
};

// All the rules: docs/verdicts.md has them as a table. `report` is nothing if none came in time.
Verdict decide(const Plan& plan, const std::optional<Report>& report, const std::vector<Hit>& hits,
               const Coverage& coverage);

// The public document, less what the run's own row adds.
Json to_document(const Plan& plan, const Verdict& verdict);
void from_json(const Json&, Hit&);

}  // namespace canary
