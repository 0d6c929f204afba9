#include "common/base/json_fields.hpp"

#include "common/base/json_document.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

// JsonNode is never defined: a reference to one is a reference to a Json.
Json& value_of(JsonNode& node) { return reinterpret_cast<Json&>(node); }
const Json& value_of(const JsonNode& node) { return reinterpret_cast<const Json&>(node); }
JsonNode& node_of(Json& value) { return reinterpret_cast<JsonNode&>(value); }
const JsonNode& node_of(const Json& value) { return reinterpret_cast<const JsonNode&>(value); }

const Json& expect(const JsonNode& node, bool (Json::*has_type)() const noexcept,
                   const char* type) {
  if (!(value_of(node).*has_type)()) throw JsonError("", type);
  return value_of(node);
}

const std::string& string_in(const JsonNode& node) {
  return expect(node, &Json::is_string, "a string").get_ref<const std::string&>();
}

const Json::object_t& members_in(const JsonNode& node) {
  return expect(node, &Json::is_object, "an object").get_ref<const Json::object_t&>();
}

// Null if the key is missing or null.
const JsonNode* find_member(const JsonNode& object, std::string_view key) {
  for (const auto& [name, value] : members_in(object)) {
    if (name == key) return value.is_null() ? nullptr : &node_of(value);
  }
  return nullptr;
}

bool is_unset(const Json& value) {
  if (value.is_string()) return value.get_ref<const std::string&>().empty();
  if (value.is_boolean()) return !value.get<bool>();
  return value.is_number() ? value.get<double>() == 0 : value.empty();
}

JsonError under_key(std::string_view key, const JsonError& error) {
  return {std::string(key) + (error.key.empty() ? "" : "." + error.key), error.expected};
}

}  // namespace

void write_json(JsonNode& node, bool value) { value_of(node) = value; }
void read_json(const JsonNode& node, bool& value) {
  value = expect(node, &Json::is_boolean, "true or false").get<bool>();
}

void write_json(JsonNode& node, double value) { value_of(node) = value; }
void read_json(const JsonNode& node, double& value) {
  value = expect(node, &Json::is_number, "a number").get<double>();
}

void write_json(JsonNode& node, const std::string& value) { value_of(node) = value; }
void read_json(const JsonNode& node, std::string& value) { value = string_in(node); }

void write_json(JsonNode& node, const RawJson& value) {
  auto parsed = parse_json(value.text);
  if (!parsed) throw JsonError("", "JSON");
  value_of(node) = std::move(*parsed);
}
void read_json(const JsonNode& node, RawJson& value) { value.text = dump_json(value_of(node)); }

void write_json(JsonNode& node, Time value) { write_json(node, value.time_since_epoch()); }
void read_json(const JsonNode& node, Time& value) {
  const auto time = value_of(node).is_string()
                        ? parse_time(string_in(node))
                        : from_micros(json_node::integer(node, INT64_MIN, INT64_MAX));
  if (!time) throw JsonError("", "a time");
  value = *time;
}

void write_json(JsonNode& node, Duration value) { json_node::set_integer(node, value.count()); }
void read_json(const JsonNode& node, Duration& value) {
  value = Duration(json_node::integer(node, INT64_MIN, INT64_MAX));
}

bool json_node::is_null(const JsonNode& node) { return value_of(node).is_null(); }
void json_node::set_null(JsonNode& node) { value_of(node) = Json(); }
void json_node::set_integer(JsonNode& node, std::int64_t value) { value_of(node) = value; }

std::int64_t json_node::integer(const JsonNode& node, std::int64_t least, std::int64_t most) {
  const auto& value = expect(node, &Json::is_number, "a number");
  const auto roughly = value.get<double>();
  if (roughly < static_cast<double>(least) || roughly >= static_cast<double>(most) + 1)
    throw JsonError("", "from " + std::to_string(least) + " to " + std::to_string(most));
  return value.get<std::int64_t>();
}

std::size_t json_node::position_among(const JsonNode& node,
                                      std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, string_in(node));
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::vector<std::string> choices(names.begin(), names.end());
  std::erase(choices, "");
  throw JsonError("", "one of " + join(choices));
}

void json_node::set_array(JsonNode& node, std::size_t size) {
  value_of(node) = Json::array_t(size);
}
std::size_t json_node::array_size(const JsonNode& node) {
  return expect(node, &Json::is_array, "a list").size();
}
JsonNode& json_node::element(JsonNode& node, std::size_t index) {
  return node_of(value_of(node).get_ref<Json::array_t&>()[index]);
}
const JsonNode& json_node::element(const JsonNode& node, std::size_t index) {
  return node_of(value_of(node).get_ref<const Json::array_t&>()[index]);
}

void json_node::set_object(JsonNode& node) { value_of(node) = Json(Json::value_t::object); }
JsonNode& json_node::member(JsonNode& node, std::string_view key) {
  return node_of(value_of(node).get_ref<Json::object_t&>()[std::string(key)]);
}
std::size_t json_node::object_size(const JsonNode& node) { return members_in(node).size(); }
std::pair<const std::string&, const JsonNode&> json_node::member_at(const JsonNode& node,
                                                                    std::size_t index) {
  const auto& [key, value] = members_in(node).data()[index];
  return {key, node_of(value)};
}

std::string json_node::dump(const void* value, Writer write) {
  Json document;
  write(node_of(document), value);
  return dump_json(document);
}

void json_node::parse(std::string_view text, void* value, Reader read) {
  const auto document = parse_json(text);
  if (!document) throw JsonError("", "JSON");
  read(node_of(*document), value);
}

JsonFields::JsonFields(JsonNode& to) : to_(&to) { json_node::set_object(to); }
JsonFields::JsonFields(const JsonNode& from) : from_(&from) { members_in(from); }

bool JsonFields::has(std::string_view key) const {
  return is_reading() && find_member(*from_, key) != nullptr;
}

void JsonFields::exchange(std::string_view key, Member member, Presence presence) {
  if (!is_reading()) {
    Json value;
    member.write(node_of(value), member.value);
    if (presence == Presence::if_set && is_unset(value)) return;
    if (presence == Presence::or_null && is_unset(value)) value = Json();
    value_of(json_node::member(*to_, key)) = std::move(value);
    return;
  }
  const auto* found = find_member(*from_, key);
  if (found == nullptr && presence == Presence::required)
    throw JsonError(std::string(key), "given");
  try {
    if (found != nullptr) member.read(*found, member.value);
  } catch (const JsonError& error) {
    throw under_key(key, error);
  }
}

void JsonFields::exchange_each(std::string_view keys, std::span<const Member> members) {
  for (const auto& member : members) {
    const auto key = keys.substr(0, keys.find(','));
    keys.remove_prefix(std::min(key.size() + 1, keys.size()));
    exchange(trim(key), member, Presence::always);
  }
}

void JsonFields::time(std::string_view key, Time& value) {
  if (is_reading()) return (*this)(key, value);
  computed(key, format_time(value));
}

void JsonFields::time(std::string_view key, std::optional<Time>& value) {
  if (is_reading() || !value) return (*this)(key, value);
  time(key, *value);
}

void JsonFields::object(std::string_view key, const std::function<void(JsonFields&)>& list) {
  if (!is_reading()) {
    JsonFields inner(json_node::member(*to_, key));
    return list(inner);
  }
  const auto* found = find_member(*from_, key);
  if (found == nullptr) return;
  try {
    JsonFields inner(*found);
    list(inner);
  } catch (const JsonError& error) {
    throw under_key(key, error);
  }
}

}  // namespace canary
