#pragma once

#include "common/api/protocol.hpp"

// The reply to GET /v1/sightings. Plain values, safe on any thread.
namespace canary::api {

struct Sighting {
  std::int64_t id = 0;
  std::string node;
  std::int64_t seq = 0;
  std::string time;  // RFC 3339, always at one width
  std::string protocol;
  std::string source;
  std::optional<std::string> name;
  RawJson detail;  // its members depend on the protocol
  std::optional<std::string> environment;
  std::optional<std::string> run;
  std::optional<std::string> check;
  std::optional<std::string> raw;  // in base64, if the request asked for it

  void fields(JsonFields& json) {
    CANARY_MEMBERS(json, id, node, seq, time, protocol, source, name, detail, environment, run,
                   check);
    json.if_set("raw", raw);
  }
};

struct SightingPage {
  std::vector<Sighting> sightings;
  std::optional<std::string> next;
  std::string cursor;
  std::optional<std::string> searched_to;  // if the limit on a search by name ended the page
  std::optional<std::int64_t> left_out;    // if the request named a run

  void fields(JsonFields& json) {
    CANARY_MEMBERS(json, sightings, next, cursor);
    json.if_set("searched_to", searched_to);
    json.if_set("left_out", left_out);
  }
};

}  // namespace canary::api
