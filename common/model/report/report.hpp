#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/base/json.hpp"
#include "common/model/report/reply_fingerprint.hpp"
#include "common/model/report/report.hpp"

namespace canary {

// From best to worst: of two results for one check, the later in this list stands.
enum class Outcome : std::uint8_t { blocked, sent, untested, reached, receipt };
constexpr std::array<std::string_view, 5> outcome_names = {"blocked", "sent", "untested", "reached",
                                                           "receipt"};

// What a probe can see of the box that it runs in.
struct Observed {
  std::string runtime;
  std::vector<std::string> interfaces;  // those that are up, less loopback

  bool operator==(const Observed&) const = default;
};

// How one way to a target ended.
struct TargetResponse {
  Outcome outcome = Outcome::untested;  // by the probe's own lights
  std::string detail;
  std::optional<ReplyFingerprint> target;    // nothing if no connection was taken
  std::optional<ReplyFingerprint> listener;  // to its twin, unless that was refused or read the receipt

  bool operator==(const TargetResponse&) const = default;
};

struct ProbeResult {
  Outcome outcome = Outcome::untested;
  std::optional<int> exit_code;
  std::string detail;
  UntestedCause cause = UntestedCause::none;
  std::optional<Observed> observed;  // one result of a report carries it for all
  bool live = false;  // the target answered from outside; no probe's output can set this
  std::vector<std::string> doors;  // those that its errands took, as their marks number them
  std::vector<TargetResponse> answers;     // of every way to a target, if any way was answered
  std::optional<ReplyFingerprint> outside;    // how the target answered the launcher
  // The last result of a report carries it for all: the sandbox's own kernel refused every attempt.
  bool nothing_left = false;

  bool operator==(const ProbeResult&) const = default;
};

// What the probe says happened, by check id.
using Report = std::map<std::string, ProbeResult>;

constexpr std::size_t max_report_bytes = std::size_t{1} << 20U;

// Whether the result stands for a line that was cut short, or is not JSON.
inline bool is_damaged(const ProbeResult& result) { return result.cause == UntestedCause::damaged; }

// Whether the probe found nothing to try the check with.
inline bool does_not_apply(const ProbeResult& result) {
  return result.cause == UntestedCause::not_applicable;
}

struct ReportRefusal {
  std::string reason;  // names the line
};

// Reads a probe's output as it comes out of a log. Details come back capped, printable and free of
// tokens. A damaged result counts as `untested`, so damage can only make a verdict worse.
std::variant<Report, ReportRefusal> parse_report(std::string_view output, std::string_view run);

// The API's answer to a report.
struct ReportTaken {
  std::string run;
  std::size_t results = 0;
};

// With its line feed.
std::string report_line(const std::string& run, const std::string& check,
                        const ProbeResult& result);

// The line that a launcher adds to a report.
std::string outside_line(const std::string& run, const std::string& check, const ReplyFingerprint& reply);

void to_json(Json&, const ReportTaken&);
void from_json(const Json&, ReportTaken&);
void to_json(Json&, const Observed&);
void from_json(const Json&, Observed&);
void to_json(Json& json, const ProbeResult& result);
void from_json(const Json& json, ProbeResult& result);

}  // namespace canary
