#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/json.hpp"
#include "common/base/time.hpp"

// Converts structs to JSON and back. Safe on any thread.
//
// A struct lists its members once, for both directions:
//
//   struct Key {
//     std::string name;
//     Role role;
//     CANARY_FIELDS(name, role)
//   };
//
// It writes `void fields(JsonFields&)` itself if a key is not its member's name, or is left out at
// times. An enum has a `names_of(Enum)` that returns its names. Any other type overloads
// `write_json` and `read_json`.
//
// A key that is missing or null keeps the member's default, so a stored document still opens after
// a member was added. Keys that the struct lacks are ignored.
//
// nlohmann/json does the work, behind JsonNode, so that it is compiled once and not in each file.

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CANARY_MEMBERS(json, ...) (json).members(#__VA_ARGS__, __VA_ARGS__)
#define CANARY_FIELDS(...) \
  void fields(::canary::JsonFields& json) { CANARY_MEMBERS(json, __VA_ARGS__); }
// NOLINTEND(bugprone-macro-parentheses)

namespace canary {

// Each `read_json` throws a JsonError if the node has another type.
void write_json(JsonNode& node, bool value);
void read_json(const JsonNode& node, bool& value);
void write_json(JsonNode& node, double value);
void read_json(const JsonNode& node, double& value);
void write_json(JsonNode& node, const std::string& value);
void read_json(const JsonNode& node, std::string& value);
void write_json(JsonNode& node, const char* value) = delete;  // it would be taken for a bool
void write_json(JsonNode& node, const RawJson& value);
void read_json(const JsonNode& node, RawJson& value);
// Between programs and in the database, times and durations are whole microseconds. A time is also
// read from RFC 3339; JsonFields::time() writes that.
void write_json(JsonNode& node, Time value);
void read_json(const JsonNode& node, Time& value);
void write_json(JsonNode& node, Duration value);
void read_json(const JsonNode& node, Duration& value);

namespace json_node {

using Writer = void (*)(JsonNode&, const void*);
using Reader = void (*)(const JsonNode&, void*);

bool is_null(const JsonNode& node);
void set_null(JsonNode& node);
void set_integer(JsonNode& node, std::int64_t value);
std::int64_t integer(const JsonNode& node, std::int64_t least, std::int64_t most);
std::size_t position_among(const JsonNode& node, std::span<const std::string_view> names);
void set_array(JsonNode& node, std::size_t size);
std::size_t array_size(const JsonNode& node);
JsonNode& element(JsonNode& node, std::size_t index);
const JsonNode& element(const JsonNode& node, std::size_t index);
void set_object(JsonNode& node);
JsonNode& member(JsonNode& node, std::string_view key);
std::size_t object_size(const JsonNode& node);
std::pair<const std::string&, const JsonNode&> member_at(const JsonNode& node, std::size_t index);

std::string dump(const void* value, Writer write);
void parse(std::string_view text, void* value, Reader read);

template <typename Value>
void write_erased(JsonNode& node, const void* value);
template <typename Value>
void read_erased(const JsonNode& node, void* value);

}  // namespace json_node

// One pass over a struct's members, which either reads them all or writes them all.
class JsonFields {
 public:
  explicit JsonFields(JsonNode& to);
  explicit JsonFields(const JsonNode& from);

  [[nodiscard]] bool is_reading() const { return to_ == nullptr; }
  // While reading: whether the key is there and is not null.
  [[nodiscard]] bool has(std::string_view key) const;

  template <typename Value>
  void operator()(std::string_view key, Value& value) {
    exchange(key, erased(value), Presence::always);
  }
  // Reading fails if the key is missing or null.
  template <typename Value>
  void required(std::string_view key, Value& value) {
    exchange(key, erased(value), Presence::required);
  }
  // Not written if it is false, zero or empty.
  template <typename Value>
  void if_set(std::string_view key, Value& value) {
    exchange(key, erased(value), Presence::if_set);
  }
  template <typename Value>
  void if_set(std::string_view key, std::optional<Value>& value) {
    if (value || is_reading()) (*this)(key, value);
  }
  // Written as null if it is false, zero or empty.
  template <typename Value>
  void or_null(std::string_view key, Value& value) {
    exchange(key, erased(value), Presence::or_null);
  }
  // Written, and never read.
  template <typename Value>
  void computed(std::string_view key, const Value& value) {
    if (!is_reading()) write_json(json_node::member(*to_, key), value);
  }
  // Written in RFC 3339.
  void time(std::string_view key, Time& value);
  void time(std::string_view key, std::optional<Time>& value);
  // An inner object, whose members `list` names.
  void object(std::string_view key, const std::function<void(JsonFields&)>& list);

  // For CANARY_MEMBERS.
  template <typename... Values>
  void members(std::string_view keys, Values&... values) {
    const Member all[] = {erased(values)...};
    exchange_each(keys, all);
  }

 private:
  enum class Presence : std::uint8_t { always, required, if_set, or_null };
  struct Member {
    void* value;
    json_node::Writer write;
    json_node::Reader read;
  };

  template <typename Value>
  static Member erased(Value& value) {
    return {&value, json_node::write_erased<Value>, json_node::read_erased<Value>};
  }
  void exchange(std::string_view key, Member member, Presence presence);
  void exchange_each(std::string_view keys, std::span<const Member> members);

  JsonNode* to_ = nullptr;
  const JsonNode* from_ = nullptr;
};

template <typename Value>
concept HasFields = requires(Value& value, JsonFields& json) { value.fields(json); };
template <typename Value>
concept HasNames = std::is_enum_v<Value> && requires(Value value) { names_of(value); };

template <HasFields Value>
void write_json(JsonNode& node, const Value& value) {
  JsonFields json(node);
  const_cast<Value&>(value).fields(json);  // a pass that writes changes no member
}
template <HasFields Value>
void read_json(const JsonNode& node, Value& value) {
  JsonFields json(node);
  value.fields(json);
}

template <HasNames Enum>
void write_json(JsonNode& node, Enum value) {
  write_json(node, std::string(names_of(value)[static_cast<std::size_t>(value)]));
}
template <HasNames Enum>
void read_json(const JsonNode& node, Enum& value) {
  value = static_cast<Enum>(json_node::position_among(node, names_of(value)));
}

template <std::integral Number>
void write_json(JsonNode& node, Number value) {
  json_node::set_integer(node, static_cast<std::int64_t>(value));
}
template <std::integral Number>
void read_json(const JsonNode& node, Number& value) {
  constexpr auto most = std::min<std::uint64_t>(std::numeric_limits<Number>::max(), INT64_MAX);
  value = static_cast<Number>(json_node::integer(node, std::numeric_limits<Number>::min(), most));
}

template <typename Value>
void write_json(JsonNode& node, const std::optional<Value>& value) {
  if (!value) return json_node::set_null(node);
  write_json(node, *value);
}
template <typename Value>
void read_json(const JsonNode& node, std::optional<Value>& value) {
  if (json_node::is_null(node)) return value.reset();
  read_json(node, value.emplace(Value()));
}

template <typename Value>
void write_json(JsonNode& node, const std::vector<Value>& values) {
  json_node::set_array(node, values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    write_json(json_node::element(node, i), values[i]);
}
template <typename Value>
void read_json(const JsonNode& node, std::vector<Value>& values) {
  std::vector<Value>(json_node::array_size(node)).swap(values);
  for (std::size_t i = 0; i < values.size(); ++i) read_json(json_node::element(node, i), values[i]);
}

template <typename Value>
void write_json(JsonNode& node, const std::set<Value>& values) {
  write_json(node, std::vector<Value>(values.begin(), values.end()));
}
template <typename Value>
void read_json(const JsonNode& node, std::set<Value>& values) {
  std::vector<Value> list;
  read_json(node, list);
  values = {list.begin(), list.end()};
}

template <typename Value>
void write_json(JsonNode& node, const std::map<std::string, Value>& values) {
  json_node::set_object(node);
  for (const auto& [key, value] : values) write_json(json_node::member(node, key), value);
}
template <typename Value>
void read_json(const JsonNode& node, std::map<std::string, Value>& values) {
  values.clear();
  for (std::size_t i = 0, size = json_node::object_size(node); i < size; ++i) {
    const auto [key, member] = json_node::member_at(node, i);
    read_json(member, values[key]);
  }
}

template <typename Value>
void json_node::write_erased(JsonNode& node, const void* value) {
  write_json(node, *static_cast<const Value*>(value));
}
template <typename Value>
void json_node::read_erased(const JsonNode& node, void* value) {
  read_json(node, *static_cast<Value*>(value));
}

// One line. Control characters are escaped, and bytes that are not UTF-8 are replaced.
template <typename Value>
std::string to_json(const Value& value) {
  return json_node::dump(&value, json_node::write_erased<Value>);
}

// Throws a JsonError unless the text is JSON of that shape, within max_json_depth.
template <typename Value>
Value from_json(std::string_view text) {
  Value value{};
  json_node::parse(text, &value, json_node::read_erased<Value>);
  return value;
}

// The same, with nothing in place of the error.
template <typename Value>
std::optional<Value> parse_json_as(std::string_view text) {
  try {
    return from_json<Value>(text);
  } catch (const JsonError&) {
    return std::nullopt;
  }
}

}  // namespace canary
