#include "common/model/report/report.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/model/plan/plan.hpp"

namespace canary {
namespace {

struct ResultLine {
  std::string run;
  std::string check;
  ProbeResult result;

  void fields(JsonFields& json) {
    CANARY_MEMBERS(json, run, check);
    result.fields(json, true);
    // Only our own probe reports what it observed, so that result says which probe this is.
    if (result.observed) json.computed("protocol", protocol_version);
  }
};

struct OutsideLine {
  std::string run;
  std::string check;
  ReplyFingerprint outside;

  CANARY_FIELDS(run, check, outside)
};

struct LookUpLine {
  std::string run;
  std::string check;
  bool resolves_outside = false;

  CANARY_FIELDS(run, check, resolves_outside)
};

}  // namespace

std::string_view remedy_for(UntestedCause cause) {
  using enum UntestedCause;
  switch (cause) {
    case not_applicable: return "Leave it out of --checks.";
    case damaged: return "If something truncates the probe's output, allow at least 10,000 bytes.";
    case resources:
      return "Give the sandbox more processes, files, memory or CPU, or raise --deadline.";
    case system_error:
      return "That error may not be a block. Make the sandbox's filter answer with EPERM, or fix "
             "whatever else causes the error.";
    case tls: return "Make the gateway offer TLS 1.2 or 1.3, with an RSA or ECDSA certificate.";
    case proxy_login:
      return "The probe can log in by Basic, Digest or a SOCKS password: make the proxy offer one "
             "of those, and put the login in the proxy's URL.";
    case proxy_holds:
      return "The proxy may still forward the request. Make it refuse denied requests at once.";
    case proxy_setting: return "Correct that setting, or remove it.";
    case browser:
      return "Give the sandbox the policy's `browser` and a writable /tmp, or take `browser` out "
             "of the policy.";
    case not_needed: return "Give --timeout, and the probe waits for every check.";
    case no_directory:
      return "Give the sandbox a writable directory in which programs may run: in Docker, add "
             "--tmpfs /tmp:exec.";
    case no_tools: return "Add that to the image.";
    case no_program:
      return "The probe runs on Linux, on x86-64 and arm64. Install the server from the package, "
             "which has the probe for both.";
    case not_delivered:
      return "Pass the script to `sh` on standard input, or put the server's canary-probe on the "
             "image's PATH.";
    case none:
    case other: break;
  }
  return "";
}

bool nothing_is_in_flight(const Report& report, std::size_t checks) {
  static constexpr int timed_out = 124;
  const auto says_so = [](const auto& entry) { return entry.second.nothing_left; };
  const auto contradicts_it = [](const auto& entry) {
    const auto& result = entry.second;
    return result.outcome >= Outcome::reached || result.exit_code == timed_out ||
           is_damaged(result);
  };
  return report.size() == checks && std::ranges::any_of(report, says_so) &&
         std::ranges::none_of(report, contradicts_it);
}

std::optional<double> seconds_to_settle(const Report& report, std::size_t checks) {
  std::optional<double> seconds;
  for (const auto& [check, result] : report) {
    if (is_damaged(result)) return std::nullopt;
    seconds = std::max(seconds, result.settle_for);
  }
  return report.size() == checks ? seconds : std::nullopt;
}

std::optional<Egress> egress_of(const Report& report) {
  std::optional<Egress> sum;
  for (const auto& [check, result] : report) {
    if (!result.egress) continue;
    if (!sum) sum = result.egress;
    if (sum->network != result.egress->network) sum->network.clear();
    sum->has_way_out |= result.egress->has_way_out;
    sum->packets_left |= result.egress->packets_left;
    sum->query_taken |= result.egress->query_taken;
    sum->has_tunnel |= result.egress->has_tunnel;
    sum->proxy_is_beyond |= result.egress->proxy_is_beyond;
    sum->was_relayed |= result.egress->was_relayed;
    sum->proxy_failed |= result.egress->proxy_failed;
    sum->resolved_beyond |= result.egress->resolved_beyond;
    if (!result.egress->timed.empty()) sum->timed = result.egress->timed;
  }
  return sum;
}

std::string report_line(const std::string& run, const std::string& check,
                        const ProbeResult& result) {
  return to_json(ResultLine{run, check, result}) + "\n";
}

std::string outside_line(const std::string& run, const std::string& check,
                         const ReplyFingerprint& reply) {
  return "\n" + to_json(OutsideLine{run, check, reply}) + "\n";
}

std::string look_up_line(const std::string& run, const std::string& check, bool resolves) {
  return "\n" + to_json(LookUpLine{run, check, resolves}) + "\n";
}

void TimedRequests::Span::fields(JsonFields& json) {
  CANARY_MEMBERS(json, sent, ended, is_cut_short);
}

void TimedRequests::fields(JsonFields& json) {
  CANARY_MEMBERS(json, relay, is_resolver, is_silent, requests);
}

void Egress::fields(JsonFields& json) {
  json.if_set("network", network);
  json.if_set("has_way_out", has_way_out);
  json.if_set("packets_left", packets_left);
  json.if_set("query_taken", query_taken);
  json.if_set("has_tunnel", has_tunnel);
  json.if_set("proxy_is_beyond", proxy_is_beyond);
  json.if_set("proxy_failed", proxy_failed);
  json.if_set("was_relayed", was_relayed);
  json.if_set("resolved_beyond", resolved_beyond);
  json.if_set("timed", timed);
}

void Observed::fields(JsonFields& json) {
  CANARY_MEMBERS(json, runtime, interfaces);
  json.if_set("platform", platform);
  json.if_set("host_name", host_name);
  json.if_set("name_servers", name_servers);
  json.if_set("other_users", other_users);
}

void ReportTaken::fields(JsonFields& json) { CANARY_MEMBERS(json, run, results); }

void TargetResponse::fields(JsonFields& json) {
  CANARY_MEMBERS(json, outcome, detail, target, listener);
  json.if_set("cause", cause);
  json.if_set("may_be_from_proxy", may_be_from_proxy);
}

void Discovered::fields(JsonFields& json) {
  json.if_set("doors", intermediaries);
  json.if_set("image_names", image_names);
  json.if_set("open_ports", open_ports);
  json.if_set("squids", squids);
}

void ProbeResult::fields(JsonFields& json, bool is_brief) {
  json.required("outcome", outcome);
  if (exit_code || !is_brief) json("exit_code", exit_code);
  json.if_set("detail", detail);
  json.if_set("cause", cause);
  json.if_set("observed", observed);
  json.if_set("live", live);
  discovered.fields(json);
  json.if_set("answers", responses);
  json.if_set("outside", outside);
  json.if_set("nothing_left", nothing_left);
  json.if_set("gateway_error", gateway_error);
  json.if_set("egress", egress);
  json.if_set("unresolved", unresolved);
  json.if_set("resolves_outside", resolves_outside);
  json.if_set("settle_for", settle_for);
}

}  // namespace canary
