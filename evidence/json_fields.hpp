#pragma once

#include <nlohmann/json.hpp>

#include "evidence/json.hpp"
#include "evidence/text.hpp"
#include "evidence/time.hpp"

// For source files that turn structs into JSON and back.

// Defines both conversions. A missing key keeps the member's default, so that documents
// which an earlier release stored still open.
#define CANARY_JSON_FIELDS(Type, ...)                                                         \
  void to_json(::canary::Json& nlohmann_json_j, const Type& nlohmann_json_t) {                \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                  \
  }                                                                                           \
  void from_json(const ::canary::Json& nlohmann_json_j, Type& nlohmann_json_t) { /* NOLINT */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CANARY_JSON_FROM, __VA_ARGS__))                  \
  }
#define CANARY_JSON_FROM(member) \
  ::canary::read_field(nlohmann_json_j, #member, nlohmann_json_t.member);

// An enumerator is its name in `names`.
#define CANARY_JSON_ENUM(Type, names)                                           \
  void to_json(::canary::Json& json, Type value) {                              \
    json = (names).at(static_cast<std::size_t>(value));                         \
  }                                                                             \
  void from_json(const ::canary::Json& json, Type& value) { /* NOLINT */        \
    value = ::canary::enum_named<Type>(names, json.get<std::string>()).value(); \
  }

namespace canary {

template <typename Value>
void read_field(const Json& object, const char* key, Value& value) {
  const auto found = object.find(key);
  if (found != object.end() && !found->is_null()) found->get_to(value);
}

// Nothing if the text is not JSON of that shape.
template <typename Value>
std::optional<Value> parse_json_as(std::string_view text) {
  const auto document = parse_json(text);
  if (!document || !document->is_object()) return std::nullopt;
  try {
    return document->get<Value>();
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const std::bad_optional_access&) {  // the name of no enumerator
    return std::nullopt;
  }
}

}  // namespace canary

// Between programs and in the database, times and durations are whole microseconds.
template <>
struct nlohmann::adl_serializer<canary::Time> {
  static void to_json(canary::Json& json, canary::Time time) { json = canary::to_micros(time); }
  static void from_json(const canary::Json& json, canary::Time& time) {
    time = canary::from_micros(json.get<std::int64_t>());
  }
};

template <>
struct nlohmann::adl_serializer<canary::Duration> {
  static void to_json(canary::Json& json, canary::Duration span) { json = span.count(); }
  static void from_json(const canary::Json& json, canary::Duration& span) {
    span = canary::Duration(json.get<std::int64_t>());
  }
};
