#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/model/policy/policy.hpp"
#include "common/model/verdict/run_state.hpp"

namespace canary {

using Row = std::vector<std::string>;
using Counts = std::map<std::string, std::int64_t>;

// The first rows of a table, in plain text.
struct Listing {
  static constexpr std::size_t most_rows = 100;

  std::vector<Row> rows;
  std::int64_t left_out = 0;

  // Cuts long cells short, and takes tokens out of them.
  void add(Row row);
  [[nodiscard]] std::int64_t count() const { return std::ssize(rows) + left_out; }
};

struct Period {
  std::string environment;
  Time since;
  Time until;  // the last instant in it
};

// What a bundle's page says. It has the same bound however much is added to it.
struct Summary {
  static constexpr std::size_t most_checks = 1000;

  Period period;
  Time began_at;  // the export

  std::map<std::string, Listing> runs;  // by FAIL, UNRESOLVED, PARTIAL or OPEN
  Counts marks;                         // how many runs are "narrowed", and so on
  std::int64_t attested = 0;
  std::int64_t unsettled = 0;              // open, or still within the time for a revision
  std::map<std::string, Counts> calendar;  // by day; in a long period, by month
  // The longest time so far with no full run that was FAIL or PARTIAL, and the end of the last.
  Time lull_from;
  Time lull_to;
  Time probed_until;

  std::map<std::string, Counts> findings;  // by check
  bool has_more_checks = false;
  std::set<std::string> tested;  // the checks that a run tried with a result
  std::set<std::string> tested_kinds;
  std::set<std::string> tested_ways;

  Listing policies;
  Listing waivers;
  Listing incidents;
  std::int64_t open_incidents = 0;
  Counts excused;  // by check, the sightings of standing tokens that opened no run

  // Oldest first.
  void add_run(const RunState& state);
  void add_policy(const Json& document, const Policy& policy);
  void add_incident(const Json& document);
  void add_excused(const Counts& sightings);
  // Takes the time up to this for a lull, if it is the longest.
  void note_lull_until(Time time);

  [[nodiscard]] std::int64_t run_count() const;
  [[nodiscard]] std::int64_t run_count(const std::string& verdict) const;
  [[nodiscard]] std::vector<std::string> ways_never_tested() const;
  // Less those that have the name of one of those ways.
  [[nodiscard]] std::vector<std::string> checks_never_tested() const;
};

constexpr const char* verdict_words[] = {"FAIL", "UNRESOLVED", "OPEN", "PARTIAL"};

// 2030-01-02 03:04:05
std::string plain_time(Time time);

void to_json(Json&, const Summary&);
void from_json(const Json&, Summary&);

}  // namespace canary
