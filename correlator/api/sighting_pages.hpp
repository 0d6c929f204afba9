#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "common/base/time.hpp"
#include "correlator/store/database.hpp"

namespace canary {

struct SightingQuery {
  std::optional<std::string> run;
  std::optional<std::string> environment;
  std::optional<bool> attributed;
  std::optional<std::string> protocol;
  std::optional<std::string> source;
  std::optional<std::string> name;  // a part of it, in any case; * stands for anything
  std::optional<Time> since;
  std::optional<Time> until;
  long long limit = 0;
  bool raw = false;
  // No index has the names. Unless this is set, a page by name looks at a bounded number of
  // sightings, and so may be short, or empty, and still have a next.
  bool exhaustive = false;
};

struct SightingPage {
  Json sightings = Json::array();
  std::optional<std::string> next;
  std::optional<Time> searched_to;  // if the bound ended a page by time
};

// A place in the order by time, in which ids break ties.
struct SightingPlace {
  Time time;
  long long id = 0;

  // From a page's `next`.
  static std::optional<SightingPlace> parse(std::string_view text);
};

// These read no id above `horizon`. The first is in the order of storing, or its reverse.
SightingPage page_by_id(Transaction& transaction, const SightingQuery& query, long long horizon,
                        bool newest, std::optional<long long> after);
// By the sightings' own times, the latest first. It cannot be `raw`.
SightingPage page_by_time(Transaction& transaction, SightingQuery query, long long horizon,
                          const std::optional<SightingPlace>& after);

}  // namespace canary
