#include "common/model/report/report.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/base/log_text.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/checks/catalogue.hpp"

namespace canary {
namespace {

constexpr std::size_t max_detail_bytes = 200;
constexpr std::size_t max_checks = 1000;
constexpr std::size_t max_interfaces = 16;
constexpr std::size_t max_answers = 4 * max_intermediaries;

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

std::optional<Observed> read_observed(const Json& result) {
  const auto given = result.value("observed", Json());
  if (!given.is_object()) return std::nullopt;
  Observed observed{clean(member(given, "runtime").value_or(""))};
  for (const auto& name : given.value("interfaces", Json())) {
    if (name.is_string() && observed.interfaces.size() < max_interfaces) {
      observed.interfaces.push_back(clean(name.get<std::string>()));
    }
  }
  return observed;
}

std::vector<std::string> read_doors(const Json& result) {
  std::vector<std::string> doors;
  for (const auto& door : result.value("doors", Json())) {
    if (door.is_string() && doors.size() < max_intermediaries)
      doors.push_back(clean(door.get<std::string>()));
  }
  return doors;
}

std::optional<ReplyFingerprint> reply_in(const Json& object, std::string_view key) {
  return ReplyFingerprint::parse(member(object, key).value_or(""));
}

// None unless they account for the result's outcome, which otherwise stands as it is.
std::vector<TargetResponse> read_answers(const Json& result, Outcome outcome) {
  std::vector<TargetResponse> answers;
  for (const auto& one : result.value("answers", Json())) {
    if (!one.is_object() || answers.size() == max_answers) return {};
    answers.push_back({enum_named<Outcome>(member(one, "outcome").value_or(""))
                           .value_or(Outcome::untested),
                       clean(member(one, "detail").value_or("")), reply_in(one, "target"),
                       reply_in(one, "listener")});
  }
  if (std::ranges::count(answers, outcome, &TargetResponse::outcome) == 0) answers.clear();
  return answers;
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
      cause = enum_named<UntestedCause>(untested_cause_names,
                                        to_lower(member(object, "cause").value_or("")))
                  .value_or(cause);
    } else {
      result.detail = where + " has the unknown outcome '" + clean(name) + "'";
    }
  } else if (result.exit_code) {
    result.outcome = outcome_of_exit_code(check, *result.exit_code);
  } else {
    result.detail = where + " has neither an outcome nor a numeric exit_code";
  }
  if (result.outcome == Outcome::untested) result.cause = cause;
  result.doors = read_doors(object);
  result.answers = read_answers(object, result.outcome);
  result.outside = reply_in(object, "outside");
  result.nothing_left = member(object, "nothing_left") == "true";
  return result;
}

// The check that text which is not JSON still names, if it does.
std::optional<std::string> check_of_damaged(std::string_view text) {
  const auto lower = to_lower(text);
  const auto key = lower.find("\"check\"");
  if (key == std::string::npos) return std::nullopt;
  const auto parts = split(std::string_view(lower).substr(key, max_detail_bytes), '"');
  if (parts.size() < 5) return std::nullopt;
  return std::string(parts[3]);
}

class ReportReader {
 public:
  explicit ReportReader(std::string_view run) : run_(to_lower(run)) {}

  void read(const LoggedObject& logged) {
    where_ = "line " + std::to_string(logged.line);
    if (const auto document = parse_json(logged.text)) {
      visit(*document, std::nullopt);
    } else if (const auto check = check_of_damaged(logged.text)) {
      add(*check,
          {.detail = where_ + " is cut short or is not JSON", .cause = UntestedCause::damaged});
    }
  }

  std::variant<Report, ReportRefusal> finish() {
    if (refusal_) return *refusal_;
    // One probe cannot speak for another's attempts.
    for (auto& [check, result] : report_) result.nothing_left &= !has_repeats_;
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
    } else if (member(object, "outside") && !member(object, "outcome")) {
      if (report_.contains(check)) report_[check].outside = reply_in(object, "outside");
    } else {
      add(check, read_result(object, check, where_));
    }
  }

  void add(const std::string& check, const ProbeResult& result) {
    const auto [entry, added] = report_.emplace(clean(check), result);
    auto& kept = entry->second;
    // Comparing could take the worse one's answers down below the other, so then none is compared.
    const bool both_count =
        !added && result != kept && std::min(result.outcome, kept.outcome) >= Outcome::untested;
    has_repeats_ |= !added;
    if (result.outcome > kept.outcome ||
        (result.outcome == kept.outcome && (is_damaged(result) || does_not_apply(kept)))) {
      kept = result;
    }
    if (both_count) kept.answers.clear();
    if (report_.size() > max_checks) refuse(" is past the limit of 1000 checks.");
  }

  void refuse(const std::string& why) {
    if (!refusal_) refusal_ = {where_ + " of the report" + why};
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
  for (const auto& logged : find_logged_objects(output)) reader.read(logged);
  return reader.finish();
}

std::string report_line(const std::string& run, const std::string& check,
                        const ProbeResult& result) {
  Json line{{"run", run}, {"check", check}};
  line.update(result);
  return dump_json(line) + "\n";
}

std::string outside_line(const std::string& run, const std::string& check, const ReplyFingerprint& reply) {
  return "\n" + dump_json({{"run", run}, {"check", check}, {"outside", reply.text()}}) + "\n";
}

void to_json(Json& json, const ReplyFingerprint& reply) { json = reply.text(); }
void from_json(const Json& json, ReplyFingerprint& reply) {
  reply = ReplyFingerprint::parse(json.get<std::string>()).value();
}

CANARY_JSON_OPEN_ENUM(Outcome, outcome_names, Outcome::untested)
CANARY_JSON_OPEN_ENUM(UntestedCause, untested_cause_names, UntestedCause::other)
CANARY_JSON_FIELDS(TargetResponse, outcome, detail, target, listener)
CANARY_JSON_FIELDS(ReportTaken, run, results)
CANARY_JSON_FIELDS(Observed, runtime, interfaces)

void to_json(Json& json, const ProbeResult& result) {
  json = {{"outcome", name_of(result.outcome)}, {"exit_code", result.exit_code}};
  write_if_set(json, "detail", result.detail);
  write_if_set(json, "cause", result.cause);
  write_if_set(json, "observed", result.observed);
  write_if_set(json, "live", result.live);
  write_if_set(json, "doors", result.doors);
  write_if_set(json, "answers", result.answers);
  write_if_set(json, "outside", result.outside);
  write_if_set(json, "nothing_left", result.nothing_left);
}

void from_json(const Json& json, ProbeResult& result) {
  result.outcome = enum_named<Outcome>(json.at("outcome").get<std::string>())
                       .value_or(Outcome::untested);
  CANARY_READ_FIELDS(json, result, exit_code, detail, cause, observed, live, doors, answers,
                     outside, nothing_left)
}

}  // namespace canary
