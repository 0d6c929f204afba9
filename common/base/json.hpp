#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

// What a header needs in order to say that its types have a JSON form. json_fields.hpp converts
// them, and json_document.hpp is for the few documents that have no fixed shape.
// Plain values: safe on any thread.
namespace canary {

// One value inside a document. Only json_fields.cpp knows its contents.
struct JsonNode;
class JsonFields;

// JSON text that is passed on without being read.
struct RawJson {
  std::string text = "null";

  [[nodiscard]] bool is_null() const { return text == "null"; }
  bool operator==(const RawJson&) const = default;
};

// The text is not JSON, or does not have the shape of the type that it is read as.
struct JsonError : std::runtime_error {
  JsonError(std::string at, std::string wanted)
      : std::runtime_error((at.empty() ? "the document" : "'" + at + "'") + " must be " + wanted),
        key(std::move(at)),
        expected(std::move(wanted)) {}

  std::string key;       // such as "checks.id"; empty for the document itself
  std::string expected;  // such as "a string"
};

constexpr int max_json_depth = 32;

}  // namespace canary
