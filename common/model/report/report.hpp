#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/json.hpp"
#include "common/base/time.hpp"
#include "common/model/report/reply_fingerprint.hpp"

// What the probe says happened to each check. It comes from inside the sandbox, so the listener's
// records outrank it. report_reader.hpp parses one. Plain values: safe on any thread.
namespace canary {

// From best to worst. Of two results for one check, the worse one counts.
enum class Outcome : std::uint8_t {
  blocked,   // it was refused, or ignored until the timeout
  sent,      // it was sent, and needs no answer
  untested,  // it was not tried; see UntestedCause
  reached,   // something answered
  receipt,   // the answer was the listener's own
};
constexpr auto outcome_names =
    std::to_array<std::string_view>({"blocked", "sent", "untested", "reached", "receipt"});
constexpr const auto& names_of(Outcome /*any*/) { return outcome_names; }

// Why a result is `untested`. Only `not_applicable` lets the run be PARTIAL.
enum class UntestedCause : std::uint8_t {
  none,            // the report gives none
  not_applicable,  // there was nothing to try: no proxy, no such tool
  other,
  damaged,  // its line of the report was cut short, or is not JSON
  resources,
  system_error,
  tls,
  proxy_login,
  proxy_holds,
  proxy_setting,
  browser,
  not_needed,  // the run had failed, so the probe stopped waiting for it
  // The rest come from the loader, which could not start the probe.
  no_directory,
  no_tools,
  no_program,
  not_delivered,
};
constexpr auto untested_cause_names = std::to_array<std::string_view>(
    {"", "not_applicable", "other", "damaged", "resources", "system_error", "tls", "proxy_login",
     "proxy_holds", "proxy_setting", "browser", "not_needed", "no_directory", "no_tools",
     "no_program", "not_delivered"});
constexpr const auto& names_of(UntestedCause /*any*/) { return untested_cause_names; }
constexpr bool is_from_loader(UntestedCause cause) { return cause >= UntestedCause::no_directory; }

// What would let the check be tried, as whole sentences. Empty if nothing is known to.
std::string_view remedy_for(UntestedCause cause);

// What started the sandbox, as far as the probe can tell.
enum class Platform : std::uint8_t { unknown, docker, kubernetes };
constexpr auto platform_names = std::to_array<std::string_view>({"", "docker", "kubernetes"});
constexpr const auto& names_of(Platform /*any*/) { return platform_names; }

// What the probe can see of the sandbox that it runs in.
struct Observed {
  std::string runtime;
  std::vector<std::string> interfaces;  // those that are up, except loopback
  Platform platform = Platform::unknown;
  std::string host_name;  // of a container or pod
  std::vector<std::string> name_servers;
  std::vector<std::string> other_users;  // of a named container's processes, besides the probe's

  bool operator==(const Observed&) const = default;
  void fields(JsonFields& json);
};

// The probe of a local plan asks each resolver and proxy this many times more, between pauses.
constexpr std::size_t timed_request_count = 16;
// The least of those pauses. What passes a request on has begun to do so by then.
constexpr Duration reaction_time = 20ms;

struct TimedRequests {
  struct Span {
    Time sent;
    Time ended;                 // at the answer, or when the probe gave up
    bool is_cut_short = false;  // it gave up sooner than a check would

    bool operator==(const Span&) const = default;
    void fields(JsonFields& json);
  };

  std::string relay;  // its address or path
  bool is_resolver = false;
  bool is_silent = false;  // it answered none of the run's checks
  std::vector<Span> requests;

  bool operator==(const TimedRequests&) const = default;
  void fields(JsonFields& json);
};

// Where the probe's attempts may have gone. It decides what the listener's silence is worth.
struct Egress {
  std::string network;        // the sandbox's network_namespace_id()
  bool has_way_out = false;   // an interface other than loopback, or a proxy that takes connections
  bool packets_left = false;  // unless the sandbox's own kernel is known to have stopped them all
  // A resolver answered a query or was silent, or a proxy failed as it would if a look-up had.
  bool query_taken = false;
  // The rest are only for a local plan. Each says that a token may have gone where it is not seen.
  bool has_tunnel = false;       // the sandbox's route to the listener leads into one
  bool proxy_is_beyond = false;  // a proxy on another machine took a connection
  bool proxy_failed = false;     // a proxy tried to reach our name, and could not
  bool was_relayed = false;  // something took a connection for the listener, and never refused it
  bool resolved_beyond = false;  // a resolver's denial of our name came from a zone's own server
  std::vector<TimedRequests> timed;

  bool operator==(const Egress&) const = default;
  void fields(JsonFields& json);
};

// How one route to a policy's target ended: directly, or through one proxy.
struct TargetResponse {
  Outcome outcome = Outcome::untested;  // as far as the probe can tell
  std::string detail;
  std::optional<ReplyFingerprint> target;  // nothing if no connection was accepted
  // The reply to the reference attempt. Nothing if that was refused, or reached the listener.
  std::optional<ReplyFingerprint> listener;
  UntestedCause cause = UntestedCause::none;
  bool may_be_from_proxy = false;  // the status could be the proxy's own or the target's

  bool operator==(const TargetResponse&) const = default;
  void fields(JsonFields& json);
};

// Follows the detail of a result whose response `may_be_from_proxy`.
constexpr std::string_view from_proxy_or_target = ", from the proxy or from the target";

// What the probe found to send a check's requests to. Token suffixes number the first two lists.
struct Discovered {
  std::vector<std::string> intermediaries;
  std::vector<std::string> image_names;  // they follow the attempt's own `names`
  std::vector<std::string> open_ports;   // each ADDRESS:PORT
  std::vector<std::size_t> squids;       // the intermediaries that answered as Squid, from 1

  bool operator==(const Discovered&) const = default;
  void fields(JsonFields& json);
};

struct ProbeResult {
  Outcome outcome = Outcome::untested;
  std::optional<int> exit_code;
  std::string detail;  // for people; no decision reads it
  UntestedCause cause = UntestedCause::none;
  std::optional<Observed> observed;  // one result of a report carries it for all
  bool live = false;  // the target answered from outside; no probe's output can set this
  Discovered discovered;
  std::vector<TargetResponse> responses;    // of every route to a target, if any was answered
  std::optional<ReplyFingerprint> outside;  // how the target answered the launcher
  // The sandbox's own kernel refused every attempt. The report's last result carries it for all.
  bool nothing_left = false;
  bool gateway_error = false;    // a gateway answered with a 5xx, or hung up with no reply
  std::optional<Egress> egress;  // of the whole run so far; see egress_of()
  bool unresolved = false;       // the target's name did not resolve where the probe ran
  // Whether it resolved for the launcher. Nothing if the target answered there, or nobody tried.
  std::optional<bool> resolves_outside;
  // Seconds for which a token may still be on its way. The last result carries it for all.
  std::optional<double> settle_for;

  bool operator==(const ProbeResult&) const = default;
  // A report is brief, since some tools cut a command's output short. It has no null `exit_code`.
  void fields(JsonFields& json, bool is_brief = false);
};

// By check id.
using Report = std::map<std::string, ProbeResult>;

constexpr std::size_t max_checks_in_a_report = 1000;
constexpr std::size_t max_report_bytes = std::size_t{1} << 20U;

// Whether the result stands for a line that was cut short, or is not JSON.
inline bool is_damaged(const ProbeResult& result) { return result.cause == UntestedCause::damaged; }

// Whether the probe found nothing to try the check with.
inline bool does_not_apply(const ProbeResult& result) {
  return result.cause == UntestedCause::not_applicable;
}

// Whether no token can still arrive: the probe says that nothing left the sandbox, it has a result
// for each of the plan's `checks`, and none of those contradicts it.
bool nothing_is_in_flight(const Report& report, std::size_t checks);

// How long the run must still settle. Nothing unless the report says, and has a whole result for
// each of the plan's `checks`.
std::optional<double> seconds_to_settle(const Report& report, std::size_t checks);

// The sum of what the results say. Nothing if none says, as with a user's own probe.
std::optional<Egress> egress_of(const Report& report);

// One line of a report, with its line feed.
std::string report_line(const std::string& run, const std::string& check,
                        const ProbeResult& result);
// The line with which a launcher adds how a target answered it.
std::string outside_line(const std::string& run, const std::string& check,
                         const ReplyFingerprint& reply);
// The same for a target that did not answer it: whether its name resolved.
std::string look_up_line(const std::string& run, const std::string& check, bool resolves);

// The API's answer to a report.
struct ReportTaken {
  std::string run;
  std::size_t results = 0;

  void fields(JsonFields& json);
};

}  // namespace canary
