#include "correlator/bundle/export.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/settings_file.hpp"
#include "common/evidence/bundle.hpp"
#include "common/model/explain/attestation.hpp"
#include "correlator/audit/signed_attestation.hpp"
#include "correlator/bundle/page.hpp"
#include "correlator/refusal.hpp"
#include "correlator/runs/open_leaks.hpp"
#include "correlator/runs/runs.hpp"

namespace canary {
namespace {

// Another shape of Progress needs another type, since an export can span an upgrade.
constexpr std::string_view progress_type = "application/vnd.egress-canary.evidence-progress.v1";

// A part ends with the run, policy or incident that takes it to either of these.
constexpr std::size_t part_bytes = 2 << 20;
constexpr std::size_t part_files = 200;
constexpr std::size_t most_parts = 20'000;
constexpr std::int64_t most_runs = 500'000;

struct Progress {
  Summary summary;
  std::string last_run;
  bool has_all_runs = false;
  int next_policy = 1;
  int last_policy_named = 0;  // by a verdict
  bool has_all_policies = false;
  std::int64_t last_incident = 0;
  std::vector<std::string> lists;  // their digests
};
CANARY_JSON_FIELDS(Progress, summary, last_run, has_all_runs, next_policy, last_policy_named,
                   has_all_policies, last_incident, lists)

std::string list_path(std::size_t number) { return fmt::format("lists/{:05}.sha256", number); }

Refusal too_large() {
  return {422, fmt::format("The period is too large for one bundle, which holds at most {} runs "
                           "and about {} GiB.\nExport it as several shorter periods.",
                           most_runs, most_parts * part_bytes >> 30U)};
}

class Part {
 public:
  Part(Transaction& transaction, const SigningKey& key, Progress progress)
      : transaction_(transaction), key_(key), progress_(std::move(progress)) {}

  Json make() {
    if (progress_.lists.size() == most_parts) throw too_large();
    const bool is_last = add_runs() && add_policies() && add_incidents();
    Json index = is_last ? add_closing_files() : Json();
    progress_.lists.push_back(to_hex(sha256(list_)));
    files_.push_back({{"path", list_path(progress_.lists.size())}, {"bytes", to_base64(list_)}});
    Json part{{"files", std::move(files_)}, {"next", nullptr}, {"index", nullptr}};
    if (!is_last) {
      part["next"] = sign_envelope(key_, progress_type, dump_json(progress_));
      return part;
    }
    for (std::size_t i = 0; i < progress_.lists.size(); ++i)
      index["lists"].push_back({{"path", list_path(i + 1)}, {"sha256", progress_.lists[i]}});
    part["index"] = sign_envelope(key_, index_type, dump_json(index));
    return part;
  }

 private:
  [[nodiscard]] bool is_full() const { return bytes_ >= part_bytes || files_.size() >= part_files; }

  void add_file(std::string_view path, std::string_view contents) {
    list_ += list_line(path, contents);
    bytes_ += contents.size();
    files_.push_back({{"path", path}, {"bytes", to_base64(contents)}});
  }

  void add_document(std::string_view path, const Json& document) {
    add_file(path, dump_json(document) + "\n");
  }

  // These three return false if the part is full before all are in.
  bool add_runs() {
    if (progress_.has_all_runs) return true;
    const auto ids = transaction_.run(
        "period_runs",
        {period_.environment, period_.since, period_.until, progress_.last_run, part_files});
    for (const std::string id : ids) {
      add_run(id);
      progress_.last_run = id;
      if (is_full()) return false;
    }
    // Runs are not committed in the order of their ids, so one can appear behind our back.
    if (transaction_.run("period_run_count", {period_.environment, period_.since, period_.until,
                                              progress_.last_run}) != summary_.run_count()) {
      throw Refusal(409,
                    "The period gained or lost a run while it was exported.\nExport it again.");
    }
    progress_.has_all_runs = true;
    return true;
  }

  // One reading serves its file, its attestation and the page, whatever revises it meanwhile.
  void add_run(const std::string& id) {
    auto state = load_run(transaction_, id);
    if (!state.verdict) state.leaks_so_far = leaks_so_far(transaction_, id);
    Json document = state;
    document["incidents"] = transaction_.run("incident_ids_of_run", {id});
    add_document("runs/" + id + ".json", document);
    if (!why_no_attestation(state))
      add_document("attestations/" + id + ".json", signed_attestation(transaction_, key_, state));
    summary_.add_run(state);
    if (!state.verdict || !state.verdict->policy) return;
    // A run at the period's edge can have been judged by a policy from just outside it.
    const auto version = state.verdict->policy->version;
    progress_.next_policy = std::min(progress_.next_policy, version);
    progress_.last_policy_named = std::max(progress_.last_policy_named, version);
  }

  bool add_policies() {
    while (!progress_.has_all_policies) {
      if (is_full()) return false;
      auto row = transaction_.run("period_policy", {period_.environment, progress_.next_policy++,
                                                    period_.until, progress_.last_policy_named});
      progress_.has_all_policies = row.is_null();
      if (!row.is_null()) add_policy(std::move(row));
    }
    return true;
  }

  void add_policy(Json document) {
    const auto version = document.at("version").dump();
    const auto bytes = from_hex(document.at("bytes").get<std::string>()).value();
    document.erase("bytes");
    Policy policy;
    try {
      policy = parse_stored_policy(bytes);
    } catch (const SettingError& error) {
      throw Refusal(409, fmt::format("Version {} of the policy cannot be read: {}\nA later release "
                                     "may have stored it. Upgrade this correlator.",
                                     version, split(error.what(), '\n').front()));
    }
    add_file("policies/" + version + ".toml", bytes);
    add_document("policies/" + version + ".json", document);
    if (const auto& signature = document.at("signature"); !signature.is_null())
      add_file("policies/" + version + ".sig", from_base64(signature.get<std::string>()).value());
    if (!policy.terms.waivers.empty()) {
      Json waivers = policy.terms.waivers;
      for (auto& waiver : waivers) waiver.erase("expired");  // which is about one run
      add_document("waivers/" + version + ".json", {{"waivers", waivers}});
    }
    summary_.add_policy(document, policy);
  }

  bool add_incidents() {
    while (!is_full()) {
      const auto incident = transaction_.run(
          "period_incident",
          {period_.environment, period_.since, period_.until, progress_.last_incident});
      if (incident.is_null()) return true;
      progress_.last_incident = incident.at("id");
      add_document(fmt::format("incidents/{}.json", progress_.last_incident), incident);
      summary_.add_incident(incident);
    }
    return false;
  }

  // Returns the index, less its lists.
  Json add_closing_files() {
    Closing closing{transaction_.run("present_time").get<Time>(), key_.id()};
    const auto decided =
        transaction_.run("period_verdicts_since",
                         {period_.environment, period_.since, period_.until, summary_.began_at});
    for (const auto& run : decided.at("runs"))
      closing.decided.add({run.at("run"), run.at("verdict"), run.at("revision").dump()});
    closing.decided.left_out = decided.at("count").get<std::int64_t>() - closing.decided.count();
    // Last, so that the chain up to it has every verdict in the bundle.
    const auto checkpoint = latest_checkpoint(transaction_);
    if (!checkpoint.is_null()) {
      add_document(checkpoint_file, checkpoint);
      closing.checkpoint = fmt::format("{} {}", checkpoint.at("position").dump(),
                                       checkpoint.at("hash").get<std::string>());
    }
    summary_.add_excused(
        transaction_
            .run("period_excused_sightings", {period_.environment, period_.since, period_.until})
            .get<Counts>());
    summary_.note_lull_until(period_.until);
    add_file(page_file, page_of(summary_, closing));

    auto verdicts = Json::object();
    for (const auto* word : verdict_words) verdicts[word] = summary_.run_count(word);
    auto never_tested = summary_.ways_never_tested();
    std::ranges::copy(summary_.checks_never_tested(), std::back_inserter(never_tested));
    return {{"version", bundle_version},
            {"environment", period_.environment},
            {"since", format_time(period_.since)},
            {"until", format_time(period_.until)},
            {"began_at", format_time(summary_.began_at)},
            {"exported_at", format_time(closing.at)},
            {"runs", summary_.run_count()},
            {"verdicts", verdicts},
            {"attestations", summary_.attested},
            {"policies", summary_.policies.count()},
            {"incidents", summary_.incidents.count()},
            {"never_tested", never_tested},
            {"unsettled", summary_.unsettled},
            {"decided_meanwhile", decided},
            {"checkpoint", checkpoint}};
  }

  Transaction& transaction_;
  const SigningKey& key_;
  Progress progress_;
  Summary& summary_ = progress_.summary;
  const Period& period_ = summary_.period;
  Json files_ = Json::array();
  std::string list_;
  std::size_t bytes_ = 0;
};

}  // namespace

Json first_part(Transaction& transaction, const SigningKey& key, const std::string& environment,
                Time since, std::optional<Time> until) {
  const auto start = transaction.run("period_start", {environment, since});
  const auto now = start.at("now").get<Time>();
  // An index must not vouch for a time in which runs are yet to come.
  const Period period{environment, since, std::min(until.value_or(now), now)};
  if (period.since > period.until) {
    throw Refusal(400, fmt::format("The period starts at {}, after it ends at {}.\nGive a 'since' "
                                   "that is past, and before 'until'.",
                                   format_time(period.since), format_time(period.until)));
  }
  if (transaction.run("period_run_count", {environment, since, period.until, std::nullopt}) >
      most_runs) {
    throw too_large();
  }
  const Summary summary{.period = period, .began_at = now, .probed_until = since};
  return Part(transaction, key, {.summary = summary, .next_policy = start.at("first_policy")})
      .make();
}

Json next_part(Transaction& transaction, const SigningKey& key, const std::string& environment,
               const Json& after) {
  auto progress = parse_json_as<Progress>(open_envelope(after, key, progress_type).value_or(""));
  if (!progress || progress->summary.period.environment != environment) {
    throw Refusal(422,
                  "'after' is not a `next` that this server gave for this environment.\n"
                  "Export again. If there are several correlators, give all the same signing key.");
  }
  return Part(transaction, key, std::move(*progress)).make();
}

}  // namespace canary
