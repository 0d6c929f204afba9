#include "correlator/api/sighting_pages.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "correlator/coverage/interval.hpp"

namespace canary {
namespace {

// What one page by name looks at. A block of sighting_spans has 20,000 ids.
constexpr int searched_blocks = 3;
constexpr int searched_sightings = 20'000;

bool is_bounded(const SightingQuery& query) {
  return query.name && !query.run && !query.exhaustive;
}

std::optional<std::string> like_pattern(const std::optional<std::string>& name) {
  if (!name) return std::nullopt;
  std::string pattern = "%";
  for (const char letter : *name) {
    if (letter == '%' || letter == '_' || letter == '\\') pattern += '\\';
    pattern += letter == '*' ? '%' : to_lower(letter);
  }
  return pattern + "%";
}

// One more than the limit, if there are that many. Of those at `until`, only ids below `tie`.
Json sightings_in(Transaction& transaction, const SightingQuery& query, long long first,
                  long long last, bool newest, std::optional<long long> tie = std::nullopt) {
  return transaction.run("list_sightings",
                         {first, last, query.run, query.environment, query.limit + 1, query.raw,
                          newest, query.attributed, query.protocol, query.source, query.since,
                          query.until, like_pattern(query.name), tie});
}

long long id_of(const Json& sighting) { return sighting.at("id").get<long long>(); }

Time time_of(const Json& sighting) {
  return parse_time(sighting.at("time").get<std::string>()).value_or(far_past);
}

// Their times are written at one width, so they compare as text.
bool is_later(const Json& one, const Json& other) {
  return one.at("time") == other.at("time") ? id_of(one) > id_of(other)
                                            : one.at("time") > other.at("time");
}

std::string text_of(const SightingPlace& place) {
  return std::to_string(to_micros(place.time)) + "_" + std::to_string(place.id);
}

// Times have no index, but they mostly grow with the ids. So this reads down the ids, and once it
// has enough, reads on only where the spans say that something later may lie.
Json::array_t latest_sightings(Transaction& transaction, SightingQuery query, long long last,
                               std::optional<long long> tie) {
  const auto wanted = static_cast<std::size_t>(query.limit) + 1;
  Json::array_t latest;
  while (true) {
    const auto stretch =
        transaction.run("last_stretch_between",
                        {query.since.value_or(far_past), query.until.value_or(far_future), last});
    if (stretch.is_null()) return latest;
    const auto first = stretch.at(0).get<long long>();
    last = std::min(last, stretch.at(1).get<long long>());
    auto found = sightings_in(transaction, query, first, last, true, tie);
    last = (found.size() == wanted ? id_of(found.back()) : first) - 1;
    std::ranges::move(found.get_ref<Json::array_t&>(), std::back_inserter(latest));
    std::ranges::sort(latest, is_later);
    if (latest.size() < wanted) continue;
    latest.resize(wanted);
    query.since = time_of(latest.back()) + 1us;
  }
}

}  // namespace

std::optional<SightingPlace> SightingPlace::parse(std::string_view text) {
  const auto parts = split(text, '_');
  if (parts.size() != 2) return std::nullopt;
  const auto micros = parse_integer(parts[0]);
  const auto id = parse_integer(parts[1]);
  if (!micros || !id || *micros < 0 || from_micros(*micros) > far_future) return std::nullopt;
  return SightingPlace{from_micros(*micros), *id};
}

SightingPage page_by_id(Transaction& transaction, const SightingQuery& query, long long horizon,
                        bool newest, std::optional<long long> after) {
  auto first = after && !newest ? std::min(*after, horizon) + 1 : 1;
  auto last = after && newest ? std::min(*after - 1, horizon) : horizon;
  if (query.since || query.until) {
    const auto span = transaction.run(
        "ids_between", {query.since.value_or(far_past), query.until.value_or(far_future)});
    first = std::max(first, span.at(0).get<long long>());
    last = std::min(last, span.at(1).get<long long>());
  }
  SightingPage page;
  if (is_bounded(query)) {
    const auto end = transaction.run("nth_sighting", {first, last, newest, searched_sightings});
    if (!end.is_null()) {
      (newest ? first : last) = end.get<long long>();
      page.next = end.dump();
    }
  }
  page.sightings = sightings_in(transaction, query, first, last, newest);
  auto& found = page.sightings;
  const auto page_end = std::find_if(
      found.begin(), found.begin() + std::min<long long>(std::ssize(found), query.limit),
      [&](const Json& sighting) { return query.raw && sighting.at("raw").is_null(); });
  if (page_end == found.end()) return page;
  found.erase(page_end, found.end());
  page.next = std::to_string(id_of(found.back()));
  return page;
}

SightingPage page_by_time(Transaction& transaction, SightingQuery query, long long horizon,
                          const std::optional<SightingPlace>& after) {
  std::optional<long long> tie;
  if (after && after->time <= query.until.value_or(far_future)) {
    query.until = after->time;
    tie = after->id;
  }
  std::optional<Time> floor;
  if (is_bounded(query)) {
    const auto end = transaction.run(
        "end_of_nth_block",
        {query.since.value_or(far_past), query.until.value_or(far_future), searched_blocks});
    if (!end.is_null()) {
      floor = from_micros(end.get<std::int64_t>());
      query.since = *floor + 1us;
    }
  }
  SightingPage page;
  page.sightings = latest_sightings(transaction, query, horizon, tie);
  if (std::ssize(page.sightings) > query.limit) {
    page.sightings.erase(page.sightings.size() - 1);
    page.next = text_of({time_of(page.sightings.back()), id_of(page.sightings.back())});
  } else if (floor) {
    page.next = text_of({*floor, horizon + 1});
    page.searched_to = floor;
  }
  return page;
}

}  // namespace canary
