#pragma once

#include "common/base/json_fields.hpp"

// What all of the HTTP API shares. The headers in this folder hold the bodies of its requests and
// replies, for both the server and the command line; docs/openapi.yaml describes each member. All
// are plain values, safe on any thread.
namespace canary::api {

// Our clients send `protocol_version` in this header, and every reply carries it.
constexpr std::string_view protocol_header = "Canary-Protocol";

// The body of every refusal (RFC 9457).
struct ErrorReply {
  std::string type = "about:blank";
  std::string title;
  int status = 0;
  std::optional<std::string> detail;
  CANARY_FIELDS(type, title, status, detail)
};

// POST /v1/environments and POST /v1/nodes.
struct NameRequest {
  std::string name;
  CANARY_FIELDS(name)
};

// A document that is passed on unchanged. `value` has the members that our programs read.
template <typename Value>
struct Verbatim {
  Value value;
  RawJson json;
};

template <typename Value>
void read_json(const JsonNode& node, Verbatim<Value>& document) {
  read_json(node, document.value);
  read_json(node, document.json);
}

template <typename Value>
void write_json(JsonNode& node, const Verbatim<Value>& document) {
  write_json(node, document.json);
}

}  // namespace canary::api
