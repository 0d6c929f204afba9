#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/api/incidents.hpp"
#include "common/base/json_fields.hpp"
#include "common/model/policy/policy.hpp"
#include "common/model/verdict/run_state.hpp"

// Sums up a period's runs, policies and incidents for a bundle's page. Its size is bounded however
// much is added, because it travels with each part of an export. It does no I/O, and is for one
// thread at a time.
namespace canary {

using Row = std::vector<std::string>;
using Counts = std::map<std::string, std::int64_t>;

// The first rows of a table, in plain text.
struct Listing {
  static constexpr std::size_t max_rows = 100;
  static constexpr std::size_t max_cell_bytes = 600;

  std::vector<Row> rows;
  std::int64_t left_out = 0;

  // Cuts long cells short, and takes tokens out of them.
  void add(Row row, std::size_t most_bytes = max_cell_bytes);
  [[nodiscard]] std::int64_t count() const { return std::ssize(rows) + left_out; }

  CANARY_FIELDS(rows, left_out)
};

struct Period {
  std::string environment;
  Time since;
  Time until;  // the last instant in it
  CANARY_FIELDS(environment, since, until)
};

// A bundle's policies/VERSION.json.
struct PolicyRecord {
  std::string environment;
  int version = 0;
  std::string sha256;
  std::string created_at;
  std::optional<std::string> replaced_at;
  std::optional<std::string> signer;
  std::optional<std::int64_t> serial;
  std::optional<std::string> signature;  // in base64
  CANARY_FIELDS(environment, version, sha256, created_at, replaced_at, signer, serial, signature)
};

struct Summary {
  static constexpr std::size_t max_checks = 1000;

  Period period;
  Time began_at;  // the export

  std::map<std::string, Listing> runs;  // by FAIL, UNRESOLVED, PARTIAL or OPEN
  Counts flags;                         // how many runs are "narrowed", and so on
  std::int64_t attested = 0;
  std::int64_t unsettled = 0;              // open, or still within the time for a revision
  std::map<std::string, Counts> calendar;  // by day; in a long period, by month
  // The longest time so far with no full run that was FAIL or PARTIAL, and the end of the last.
  Time unprobed_from;
  Time unprobed_to;
  Time probed_until;

  std::map<std::string, Counts> findings;  // by check
  bool has_more_checks = false;
  std::set<std::string> got_out;  // the checks that the page lists first
  std::set<std::string> tested;   // the checks that a run tried with a result
  std::set<std::string> tested_kinds;
  std::set<std::string> tested_ways;

  Listing policies;
  Listing waivers;
  Listing incidents;
  std::int64_t open_incidents = 0;
  std::size_t history_bytes = 0;  // in `incidents`
  Listing damaged;  // what could not be read, and what the bundle lacks for that reason
  Counts excused;   // by check, the sightings of standing tokens that opened no run

  // Oldest first.
  void add_run(const RunState& state);
  void add_policy(const PolicyRecord& record, const Policy& policy);
  void add_incident(const api::Incident& incident);
  void add_excused(const Counts& sightings);
  // Keeps the time from the last full run up to `time`, if it is the longest so far.
  void note_unprobed_until(Time time);

  [[nodiscard]] std::int64_t run_count() const;
  [[nodiscard]] std::int64_t run_count(const std::string& verdict) const;
  [[nodiscard]] std::vector<std::string> ways_never_tested() const;
  // Without those that have the name of one of those ways.
  [[nodiscard]] std::vector<std::string> checks_never_tested() const;

  void fields(JsonFields& json);
};

constexpr const char* verdict_words[] = {"FAIL", "UNRESOLVED", "OPEN", "PARTIAL"};

// 2030-01-02 03:04:05
std::string plain_time(Time time);

}  // namespace canary
