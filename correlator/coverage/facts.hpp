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

// The controls sent to one endpoint, oldest first.
struct ControlSeries {
  Endpoint endpoint;
  bool through_proxy = false;
  std::vector<SentControl> controls;
  std::vector<std::string> sources;  // of those that were seen

  void fields(JsonFields& json) {
    json.required("endpoint", endpoint);
    json.required("through_proxy", through_proxy);
    json.required("controls", controls);
    json("sources", sources);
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

  void fields(JsonFields& json) {
    json.required("now", now);
    json.required("streams", streams);
    json.required("gaps", gaps);
    json.required("series", series);
    json.required("unreachable", unreachable);
  }
};

}  // namespace canary
