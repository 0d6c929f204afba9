#include "correlator/bundle/export.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/settings_file.hpp"
#include "common/base/text.hpp"
#include "common/evidence/bundle.hpp"
#include "common/model/explain/attestation.hpp"
#include "common/model/policy/policy_file.hpp"
#include "correlator/audit/chain.hpp"
#include "correlator/audit/signed_attestation.hpp"
#include "correlator/bundle/page.hpp"
#include "correlator/refusal.hpp"
#include "correlator/runs/runs.hpp"
#include "correlator/store/bad_rows.hpp"

namespace canary {
namespace {

// If a member of Progress changes its meaning, change this type, since an export can span an
// upgrade.
constexpr std::string_view progress_type = "application/vnd.egress-canary.evidence-progress.v1";

// A part ends with the run, policy or incident that takes it to either of these.
constexpr std::size_t part_bytes = 2 << 20;
constexpr std::size_t part_files = 200;
constexpr std::size_t max_parts = 20'000;
constexpr std::int64_t max_runs = 500'000;

struct Progress {
  Summary summary;
  std::string last_run;
  bool has_all_runs = false;
  int next_policy = 1;
  int last_policy_named = 0;  // by a verdict
  bool has_all_policies = false;
  std::int64_t last_incident = 0;
  std::vector<std::string> lists;  // their digests
  CANARY_FIELDS(summary, last_run, has_all_runs, next_policy, last_policy_named, has_all_policies,
                last_incident, lists)
};

struct PeriodStart {
  Time now;
  int first_policy = 1;
  CANARY_FIELDS(now, first_policy)
};

struct PeriodPolicy {
  PolicyRecord record;
  std::string hex_bytes;

  void fields(JsonFields& json) {
    record.fields(json);
    json.required("bytes", hex_bytes);
  }
};

// A Waiver without `expired`, which is about one run.
struct ExportedWaiver {
  std::string check;
  std::string until;
  std::string reason;
  std::optional<PortSet> ports;
  CANARY_FIELDS(check, until, reason, ports)
};

struct WaiverFile {
  std::vector<ExportedWaiver> waivers;
  CANARY_FIELDS(waivers)
};

std::string list_path(std::size_t number) { return fmt::format("lists/{:05}.sha256", number); }

Refusal too_large() {
  return {422, fmt::format("The period is too large for one bundle, which holds at most {} runs "
                           "and about {} GiB.\nExport it as several shorter periods.",
                           max_runs, max_parts * part_bytes >> 30U)};
}

class Part {
 public:
  Part(Transaction& transaction, const SigningKey& key, Progress progress)
      : transaction_(transaction), key_(key), progress_(std::move(progress)) {}

  api::EvidencePart make() {
    if (progress_.lists.size() == max_parts) throw too_large();
    const bool is_last = add_runs() && add_policies() && add_incidents();
    auto index = is_last ? add_closing_files() : api::BundleIndex();
    progress_.lists.push_back(to_hex(sha256(list_)));
    files_.push_back({list_path(progress_.lists.size()), to_base64(list_)});
    if (!is_last) return {.files = std::move(files_), .next = sign(progress_type, progress_)};
    for (std::size_t i = 0; i < progress_.lists.size(); ++i)
      index.lists.push_back({list_path(i + 1), progress_.lists[i]});
    return {.files = std::move(files_), .index = sign(index_type, index)};
  }

 private:
  [[nodiscard]] bool is_full() const { return bytes_ >= part_bytes || files_.size() >= part_files; }

  void add_file(std::string_view path, std::string_view contents) {
    list_ += list_line(path, contents);
    bytes_ += contents.size();
    files_.push_back({std::string(path), to_base64(contents)});
  }

  template <typename Document>
  [[nodiscard]] RawJson sign(std::string_view type, const Document& document) const {
    return {to_json(sign_envelope(key_, type, to_json(document)))};
  }

  template <typename Document>
  void add_document(std::string_view path, const Document& document) {
    add_file(path, to_json(document) + "\n");
  }

  // Returns false if the part is full before all are in, as add_policies() and add_incidents() do.
  bool add_runs() {
    if (progress_.has_all_runs) return true;
    const auto ids = transaction_.get<std::vector<std::string>>(
        "period_runs",
        {period_.environment, period_.since, period_.until, progress_.last_run, part_files});
    for (const auto& id : ids) {
      add_run(id);
      progress_.last_run = id;
      if (is_full()) return false;
    }
    // Runs are not committed in the order of their ids, so one can appear among those that are
    // exported already.
    if (transaction_.get<std::int64_t>("period_run_count", {period_.environment, period_.since,
                                                            period_.until, progress_.last_run}) !=
        summary_.run_count()) {
      throw Refusal(409,
                    "The period gained or lost a run while it was exported.\nExport it again.");
    }
    progress_.has_all_runs = true;
    return true;
  }

  // One reading serves its file, its attestation and the page, whatever revises it meanwhile.
  void add_run(const std::string& id) {
    auto state = load_run(transaction_, id);
    if (!state.verdict) {
      if (const auto cause =
              try_row(transaction_, [&] { state.leaks_so_far = leaks_so_far(transaction_, id); }))
        summary_.damaged.add({"Run " + id, "What it has leaked so far: " + *cause});
    }
    add_document("runs/" + id + ".json", RunDocument{state, incidents_of_run(transaction_, id)});
    summary_.add_run(state);
    if (!why_no_attestation(state)) add_attestation(state);
    if (!state.verdict || !state.verdict->policy) return;
    // A run at the period's edge can have been judged by a policy from just outside it.
    const auto version = state.verdict->policy->version;
    progress_.next_policy = std::min(progress_.next_policy, version);
    progress_.last_policy_named = std::max(progress_.last_policy_named, version);
  }

  void add_attestation(const RunState& state) {
    const auto cause = try_row(transaction_, [&] {
      add_document("attestations/" + state.run + ".json",
                   signed_attestation(transaction_, key_, state));
      ++summary_.attested;
    });
    if (cause) summary_.damaged.add({"Run " + state.run, "Its attestation: " + *cause});
  }

  bool add_policies() {
    while (!progress_.has_all_policies) {
      if (is_full()) return false;
      const auto row = transaction_.find<PeriodPolicy>(
          "period_policy", {period_.environment, progress_.next_policy++, period_.until,
                            progress_.last_policy_named});
      progress_.has_all_policies = !row;
      if (row) add_policy(row->record, from_hex(row->hex_bytes).value());
    }
    return true;
  }

  void add_policy(const PolicyRecord& record, const std::string& bytes) {
    const auto version = std::to_string(record.version);
    Policy policy;
    try {
      policy = parse_stored_policy(bytes);
    } catch (const SettingError& error) {
      summary_.damaged.add({"Policy " + version, fmt::format("Its waivers, if it has any: {}",
                                                             split(error.what(), '\n').front())});
    }
    add_file("policies/" + version + ".toml", bytes);
    add_document("policies/" + version + ".json", record);
    if (record.signature)
      add_file("policies/" + version + ".sig", from_base64(*record.signature).value());
    WaiverFile file;
    for (const auto& waiver : policy.rules.waivers)
      file.waivers.push_back({waiver.check, waiver.last_day(), waiver.reason, waiver.ports});
    if (!file.waivers.empty()) add_document("waivers/" + version + ".json", file);
    summary_.add_policy(record, policy);
  }

  bool add_incidents() {
    while (!is_full()) {
      const auto incident = transaction_.find<api::Incident>(
          "period_incident",
          {period_.environment, period_.since, period_.until, progress_.last_incident});
      if (!incident) return true;
      progress_.last_incident = incident->id;
      add_document(fmt::format("incidents/{}.json", progress_.last_incident), *incident);
      summary_.add_incident(*incident);
    }
    return false;
  }

  // Returns the index without its lists.
  api::BundleIndex add_closing_files() {
    Closing closing{transaction_.get<Time>("present_time"), key_.id()};
    const auto decided = transaction_.get<api::DecidedMeanwhile>(
        "period_verdicts_since",
        {period_.environment, period_.since, period_.until, summary_.began_at});
    for (const auto& run : decided.runs)
      closing.decided.add({run.run, run.verdict, std::to_string(run.revision)});
    closing.decided.left_out = decided.count - closing.decided.count();
    // Last, so that the chain up to it has every verdict in the bundle.
    const auto checkpoint = latest_checkpoint(transaction_);
    if (checkpoint) {
      add_document(checkpoint_file, *checkpoint);
      closing.checkpoint = fmt::format("{} {}", checkpoint->position, checkpoint->hash);
    }
    summary_.add_excused(transaction_.get<Counts>(
        "period_excused_sightings", {period_.environment, period_.since, period_.until}));
    summary_.note_unprobed_until(period_.until);
    add_file(page_file, page_of(summary_, closing));

    auto never_tested = summary_.ways_never_tested();
    std::ranges::copy(summary_.checks_never_tested(), std::back_inserter(never_tested));
    return {.version = bundle_version,
            .environment = period_.environment,
            .since = format_time(period_.since),
            .until = format_time(period_.until),
            .began_at = format_time(summary_.began_at),
            .exported_at = format_time(closing.at),
            .runs = summary_.run_count(),
            .verdicts = {.fail = summary_.run_count("FAIL"),
                         .unresolved = summary_.run_count("UNRESOLVED"),
                         .open = summary_.run_count("OPEN"),
                         .partial = summary_.run_count("PARTIAL")},
            .attestations = summary_.attested,
            .policies = summary_.policies.count(),
            .incidents = summary_.incidents.count(),
            .never_tested = never_tested,
            .unsettled = summary_.unsettled,
            .decided_meanwhile = decided,
            .checkpoint = checkpoint};
  }

  Transaction& transaction_;
  const SigningKey& key_;
  Progress progress_;
  Summary& summary_ = progress_.summary;
  const Period& period_ = summary_.period;
  std::vector<api::EvidenceFile> files_;
  std::string list_;
  std::size_t bytes_ = 0;
};

}  // namespace

api::EvidencePart first_part(Transaction& transaction, const SigningKey& key,
                             const std::string& environment, Time since,
                             std::optional<Time> until) {
  const auto start = transaction.get<PeriodStart>("period_start", {environment, since});
  const auto now = start.now;
  // An index must not cover a time in which runs are yet to come.
  const Period period{environment, since, std::min(until.value_or(now), now)};
  if (period.since > period.until) {
    throw Refusal(400, fmt::format("The period starts at {}, after it ends at {}.\nGive a 'since' "
                                   "that is past, and before 'until'.",
                                   format_time(period.since), format_time(period.until)));
  }
  if (transaction.get<std::int64_t>("period_run_count",
                                    {environment, since, period.until, std::nullopt}) > max_runs) {
    throw too_large();
  }
  const Summary summary{.period = period, .began_at = now, .probed_until = since};
  return Part(transaction, key, {.summary = summary, .next_policy = start.first_policy}).make();
}

api::EvidencePart next_part(Transaction& transaction, const SigningKey& key,
                            const std::string& environment, const RawJson& after) {
  const auto envelope = parse_json_as<Envelope>(after.text).value_or(Envelope());
  auto progress = parse_json_as<Progress>(open_envelope(envelope, key, progress_type).value_or(""));
  if (!progress || progress->summary.period.environment != environment) {
    throw Refusal(422,
                  "'after' is not a `next` that this server gave for this environment.\n"
                  "Export again. If there are several correlators, give all the same signing key.");
  }
  return Part(transaction, key, std::move(*progress)).make();
}

}  // namespace canary
