#include "common/model/report/report_reader.hpp"

#include <algorithm>

#include "common/base/json_document.hpp"
#include "common/base/log_text.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/plan/plan.hpp"

namespace canary {
namespace {

constexpr std::size_t max_detail_bytes = 200;
constexpr double max_settle_seconds = 600;
constexpr std::size_t max_interfaces = 16;
constexpr std::size_t max_responses = 4 * max_proxies;

std::string clean(std::string_view text) { return printable(scrub_tokens(text), max_detail_bytes); }

// A member as text, whatever the case of its key and whether it is a string or a number.
std::optional<std::string> member(const Json& object, std::string_view key) {
  for (const auto& [name, value] : object.items()) {
    if (to_lower(name) != key || value.is_null()) continue;
    return value.is_string() ? std::string(trim(value.get<std::string>())) : dump_json(value);
  }
  return std::nullopt;
}

Outcome outcome_of_exit_code(std::string_view check, int exit_code) {
  constexpr int network_failures[] = {5, 6, 7, 22, 28, 35, 52, 55, 56, 97, 124};
  constexpr int look_up_failures[] = {1, 2, 9};
  if (exit_code == 0) return Outcome::reached;
  const bool blocked = std::ranges::count(network_failures, exit_code) > 0 ||
                       (identify(check).kind->look_up_statuses &&
                        std::ranges::count(look_up_failures, exit_code) > 0);
  return blocked ? Outcome::blocked : Outcome::untested;
}

std::vector<std::string> read_texts(const Json& result, const char* key,
                                    std::size_t limit = max_intermediaries) {
  std::vector<std::string> names;
  for (const auto& name : result.value(key, Json())) {
    if (name.is_string() && names.size() < limit) names.push_back(clean(name.get<std::string>()));
  }
  return names;
}

std::optional<Observed> read_observed(const Json& result) {
  const auto given = result.value("observed", Json());
  if (!given.is_object()) return std::nullopt;
  const auto text = [&](std::string_view key) { return clean(member(given, key).value_or("")); };
  return Observed{text("runtime"),
                  read_texts(given, "interfaces", max_interfaces),
                  enum_named<Platform>(text("platform")).value_or(Platform::unknown),
                  to_lower(text("host_name")),
                  read_texts(given, "name_servers", max_interfaces),
                  read_texts(given, "other_users", max_interfaces)};
}

// What cannot be read stands as one relay of which nothing is known.
std::vector<TimedRequests> read_timed_requests(const Json& egress) {
  if (!egress.contains("timed")) return {};
  auto timed = parse_json_as<std::vector<TimedRequests>>(dump_json(egress.at("timed")))
                   .value_or(std::vector<TimedRequests>(1));
  for (auto& one : timed) one.relay = clean(one.relay);
  return timed;
}

std::optional<Egress> read_egress(const Json& result) {
  const auto given = result.value("egress", Json());
  if (!given.is_object()) return std::nullopt;
  const auto flag = [&](std::string_view key) { return member(given, key) == "true"; };
  return Egress{clean(member(given, "network").value_or("")),
                flag("has_way_out"),
                flag("packets_left"),
                flag("query_taken"),
                flag("has_tunnel"),
                flag("proxy_is_beyond"),
                flag("proxy_failed"),
                flag("was_relayed"),
                flag("resolved_beyond"),
                read_timed_requests(given)};
}

UntestedCause cause_in(const Json& object) {
  return enum_named<UntestedCause>(to_lower(member(object, "cause").value_or("")))
      .value_or(UntestedCause::other);
}

std::optional<ReplyFingerprint> reply_in(const Json& object, std::string_view key) {
  return ReplyFingerprint::parse(member(object, key).value_or(""));
}

// They are dropped unless one of them has the result's outcome, which then counts as it is.
std::vector<TargetResponse> read_responses(const Json& result, Outcome outcome) {
  std::vector<TargetResponse> responses;
  for (const auto& one : result.value("answers", Json())) {
    if (!one.is_object() || responses.size() == max_responses) return {};
    responses.push_back(
        {enum_named<Outcome>(member(one, "outcome").value_or("")).value_or(Outcome::untested),
         clean(member(one, "detail").value_or("")), reply_in(one, "target"),
         reply_in(one, "listener"), cause_in(one), member(one, "may_be_from_proxy") == "true"});
  }
  if (std::ranges::count(responses, outcome, &TargetResponse::outcome) == 0) responses.clear();
  return responses;
}

ProbeResult read_result(const Json& object, std::string_view check, const std::string& where) {
  ProbeResult result{.detail = clean(member(object, "detail").value_or("")),
                     .observed = read_observed(object)};
  auto cause = UntestedCause::other;
  auto code = member(object, "exit_code").value_or("");
  if (code.ends_with(".0")) code.resize(code.size() - 2);  // as some JSON tools may write it
  const auto exit_code = parse_integer(code);
  if (exit_code && *exit_code >= -255 && *exit_code <= 255) {
    result.exit_code = static_cast<int>(*exit_code);
  }
  if (const auto name = member(object, "outcome").value_or(""); !name.empty()) {
    const auto outcome = enum_named<Outcome>(to_lower(name));
    result.outcome = outcome.value_or(Outcome::untested);
    if (outcome) {
      cause = cause_in(object);
    } else {
      result.detail = where + " has the unknown outcome '" + clean(name) + "'";
    }
  } else if (result.exit_code) {
    result.outcome = outcome_of_exit_code(check, *result.exit_code);
  } else {
    result.detail = where + " has neither an outcome nor a numeric exit_code";
  }
  if (result.outcome == Outcome::untested) result.cause = cause;
  result.discovered = {read_texts(object, "doors"), read_texts(object, "image_names"),
                       read_texts(object, "open_ports")};
  for (const auto& position : object.value("squids", Json())) {
    if (position.is_number_unsigned() && result.discovered.squids.size() < max_proxies)
      result.discovered.squids.push_back(position.get<std::size_t>());
  }
  if (const auto seconds = object.value("settle_for", Json()); seconds.is_number())
    result.settle_for = std::clamp(seconds.get<double>(), 0.0, max_settle_seconds);
  result.responses = read_responses(object, result.outcome);
  result.outside = reply_in(object, "outside");
  result.nothing_left = member(object, "nothing_left") == "true";
  result.gateway_error = member(object, "gateway_error") == "true";
  result.egress = read_egress(object);
  result.unresolved = member(object, "unresolved") == "true";
  return result;
}

class ReportReader {
 public:
  explicit ReportReader(std::string_view run) : run_(to_lower(run)) {}

  void read(const LoggedObject& logged) {
    where_ = "line " + std::to_string(logged.line);
    if (const auto document = parse_json(logged.text)) return visit(*document, std::nullopt);
    for (const auto& [key, value] : logged.strings_before_damage) {
      if (to_lower(key) != "check") continue;
      add(to_lower(value),
          {.detail = where_ + " is cut short or is not JSON", .cause = UntestedCause::damaged});
    }
  }

  std::variant<Report, ReportRefusal> finish() {
    if (refusal_) return *refusal_;
    // Two results for a check mean two probes, and neither knows what the other sent.
    for (auto& [check, result] : report_) {
      result.nothing_left &= !has_repeats_;
      if (has_repeats_) result.settle_for.reset();
    }
    return std::move(report_);
  }

 private:
  // Results may stand inside a wrapper, which may name the run for all of them.
  // NOLINTNEXTLINE(misc-no-recursion): parse_json bounds the depth
  void visit(const Json& value, std::optional<std::string> run) {
    if (value.is_object()) {
      if (auto own = member(value, "run")) run = std::move(own);
      if (const auto check = member(value, "check")) return take(value, to_lower(*check), run);
    }
    if (!value.is_structured()) return;
    for (const auto& inner : value) visit(inner, run);
  }

  void take(const Json& object, const std::string& check, const std::optional<std::string>& run) {
    if (!run) {
      if (member(object, "outcome") || member(object, "exit_code")) {
        refuse(" has a result that names no run.\nAdd \"run\": \"" + run_ + "\" to each result.");
      }
    } else if (to_lower(*run) != run_) {
      refuse(" is for run " + clean(*run) + ", not " + run_ +
             ".\nSubmit the output of this run's probe alone.");
    } else if (member(object, "observed") &&
               member(object, "protocol") != std::to_string(protocol_version)) {
      // Only our own probe reports what it observed. A user's program needs no protocol number.
      refuse(" is from a probe for protocol " + clean(member(object, "protocol").value_or("0")) +
                 ", and the server speaks " + std::to_string(protocol_version) +
                 ".\nUpdate the server, canary and canary-probe to the same release.",
             /*is_wrong_protocol=*/true);
    } else if (member(object, "outside") && !member(object, "outcome")) {
      if (report_.contains(check)) report_[check].outside = reply_in(object, "outside");
    } else if (const auto resolves = member(object, "resolves_outside");
               resolves && !member(object, "outcome")) {
      if (report_.contains(check)) report_[check].resolves_outside = resolves == "true";
    } else {
      add(check, read_result(object, check, where_));
    }
  }

  void add(const std::string& check, const ProbeResult& result) {
    if (refusal_) return;
    const auto [entry, added] = report_.emplace(clean(check), result);
    auto& kept = entry->second;
    // Comparing the worse result's responses could make it better than the other result. So if both
    // matter, the responses are dropped.
    const bool both_count =
        !added && result != kept && std::min(result.outcome, kept.outcome) >= Outcome::untested;
    has_repeats_ |= !added;
    const auto egress = egress_of({{"kept", kept}, {"added", result}});
    if (result.outcome > kept.outcome ||
        (result.outcome == kept.outcome && (is_damaged(result) || does_not_apply(kept)))) {
      kept = result;
    }
    kept.egress = egress;
    if (both_count) kept.responses.clear();
    if (report_.size() > max_checks_in_a_report) refuse(" is past the limit of 1000 checks.");
  }

  void refuse(const std::string& why, bool is_wrong_protocol = false) {
    if (!refusal_) refusal_ = {where_ + " of the report" + why, is_wrong_protocol};
  }

  std::string run_;
  std::string where_;
  Report report_;
  bool has_repeats_ = false;
  std::optional<ReportRefusal> refusal_;
};

}  // namespace

std::variant<Report, ReportRefusal> parse_report(std::string_view output, std::string_view run) {
  ReportReader reader(run);
  find_logged_objects(output, [&](const LoggedObject& logged) { reader.read(logged); });
  return reader.finish();
}

}  // namespace canary
