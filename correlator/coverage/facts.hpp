#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/base/json_fields.hpp"
#include "correlator/coverage/stream.hpp"

// The value of the query `coverage_facts`: what nodes and controls have shown, from one snapshot of
// the database. Plain values, safe on any thread.
namespace canary {

enum class ControlState : std::uint8_t {
  seen,
  answered,   // and not yet seen
  failed,     // tried twice, and neither answered nor seen
  under_way,  // its sender has not finished with it
  abandoned,  // its sender never did
};
constexpr auto control_state_names =
    std::to_array<std::string_view>({"seen", "answered", "failed", "under_way", "abandoned"});
constexpr const auto& names_of(ControlState /*any*/) { return control_state_names; }

struct SentControl {
  Time sent;
  ControlState state = ControlState::abandoned;

  void fields(JsonFields& json) {
    json.required("sent", sent);
    json.required("state", state);
  }
};

// A time in which every control was seen, none long after the last. Only its ends are kept.
struct UnbrokenSpan {
  Time from;
  Time to;

  void fields(JsonFields& json) {
    json.required("from", from);
    json.required("to", to);
  }
};

// The first and the last control that was seen from one address.
struct ControlSource {
  std::string address;  // empty if it is the listener's own host
  Time from;
  Time to;
  CANARY_FIELDS(address, from, to)
};

// The controls sent to one endpoint, oldest first.
struct ControlSeries {
  Endpoint endpoint;
  bool through_proxy = false;
  std::vector<SentControl> controls;
  std::vector<ControlSource> sources;
  std::vector<UnbrokenSpan> unbroken;
  bool skipped_resolver = false;  // the resolver that they were sent to is a listener itself

  void fields(JsonFields& json) {
    json.required("endpoint", endpoint);
    json.required("through_proxy", through_proxy);
    json.required("controls", controls);
    CANARY_MEMBERS(json, sources, unbroken, skipped_resolver);
  }
};

// A time in which no control reached any of a zone's name servers.
struct Unreachable {
  std::string zone;
  Time from;
  Time to;

  void fields(JsonFields& json) {
    json.required("zone", zone);
    json.required("from", from);
    json.required("to", to);
  }
};

// All that coverage is judged from, as of one instant.
struct CoverageFacts {
  Time now;
  std::vector<Stream> streams;
  std::vector<Gap> gaps;
  std::vector<ControlSeries> series;
  std::vector<Unreachable> unreachable;
  // Those at which a control has arrived from outside the listener's host within the last day.
  std::vector<Endpoint> open_to_outside;

  void fields(JsonFields& json) {
    json.required("now", now);
    json.required("streams", streams);
    json.required("gaps", gaps);
    json.required("series", series);
    json.required("unreachable", unreachable);
    json("open_to_outside", open_to_outside);
  }
};

}  // namespace canary
