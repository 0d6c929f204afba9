#include "correlator/api/call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/base/settings_file.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/model/policy/names.hpp"

namespace canary {
namespace {

void require_known(const std::string& name, std::initializer_list<std::string_view> known,
                   std::string_view what) {
  if (std::ranges::count(known, name) > 0) return;
  const std::vector<std::string> names(known.begin(), known.end());
  throw Refusal(400, fmt::format("The {} '{}' is not known here.\nUse: {}.", what,
                                 printable(name, 80), join(names)));
}

}  // namespace

std::string Call::text() const { return decode_user_text(request.body); }

Json Call::body(std::initializer_list<std::string_view> keys) const {
  auto document = parse_json(text());
  if (!document || !document->is_object()) {
    throw Refusal(400, fmt::format("The body must be a JSON object, nested at most {} deep.",
                                   max_json_depth));
  }
  for (const auto& [name, value] : document->items()) require_known(name, keys, "key");
  return std::move(*document);
}

void Call::allow_parameters(std::initializer_list<std::string_view> names) const {
  for (const auto& [name, value] : request.query) require_known(name, names, "parameter");
}

std::optional<std::string> Call::text_parameter(const std::string& name) const {
  const auto found = request.query.find(name);
  if (found == request.query.end() || found->second.empty()) return std::nullopt;
  return printable(found->second);
}

bool Call::flag_parameter(const std::string& name) const {
  if (!request.query.contains(name)) return false;
  const auto text = text_parameter(name).value_or("true");
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  throw Refusal(400, fmt::format("'{}' must be true or false.", name));
}

std::vector<std::string> Call::list_parameter(const std::string& name) const {
  const auto found = request.query.find(name);
  if (found == request.query.end() || found->second.empty()) return {};
  const auto items = split(found->second, ',');
  return {items.begin(), items.end()};
}

std::optional<double> Call::seconds_parameter(const std::string& name, double least,
                                              double most) const {
  const auto text = text_parameter(name);
  if (!text) return std::nullopt;
  return seconds_member({{name, parse_json(*text).value_or(*text)}}, name.c_str(), least, most);
}

std::optional<long long> Call::number_parameter(const std::string& name, long long least) const {
  const auto text = text_parameter(name);
  if (!text) return std::nullopt;
  const auto number = parse_integer(*text);
  if (!number || *number < least) {
    throw Refusal(400, fmt::format("'{}' must be a whole number, at least {}.", name, least));
  }
  return number;
}

std::optional<std::string> Call::choice_parameter(const std::string& name,
                                                  std::span<const std::string_view> choices) const {
  const auto given = text_parameter(name);
  if (!given) return std::nullopt;
  if (std::ranges::count(choices, to_lower(*given)) > 0) return to_lower(*given);
  throw Refusal(400, "'" + name + "' must be one of: " +
                         join(std::vector<std::string>(choices.begin(), choices.end())) + ".");
}

std::optional<Time> Call::time_parameter(const std::string& name) const {
  const auto text = text_parameter(name);
  if (!text) return std::nullopt;
  if (const auto time = parse_time(*text)) {
    const bool is_whole_day = name == "until" && text->find(':') == std::string::npos;
    return is_whole_day ? *time + 24h - 1us : *time;
  }
  if (const auto ago = parse_duration(*text)) return wall_clock() - *ago;
  throw Refusal(
      400,
      "'" + name +
          "' is not a time.\nWrite it like 2030-01-02T03:04:05Z, or like 15m for that long ago.");
}

std::string text_member(const Json& body, const char* key, const std::string& fallback) {
  const auto value = body.value(key, Json());
  if (value.is_null()) return fallback;
  if (!value.is_string()) throw Refusal(422, fmt::format("'{}' must be a string.", key));
  return value;
}

std::optional<double> seconds_member(const Json& body, const char* key, double least, double most) {
  const auto value = body.value(key, Json());
  if (value.is_null()) return std::nullopt;
  if (!value.is_number() || value < least || value > most) {
    throw Refusal(422,
                  fmt::format("'{}' must be a number of seconds from {} to {}.", key, least, most));
  }
  return value.get<double>();
}

bool flag_member(const Json& body, const char* key) {
  const auto value = body.value(key, Json());
  if (!value.is_null() && !value.is_boolean())
    throw Refusal(422, std::string("'") + key + "' must be true or false.");
  return value == true;
}

std::string name_member(const Json& body) {
  auto name = text_member(body, "name");
  if (!is_name(name)) {
    throw Refusal(422,
                  "'" + printable(name, 80) + "' cannot be a name.\n" + std::string(name_rule));
  }
  return name;
}

std::optional<PortSet> ports_in(const Json& value) {
  if (value.is_null()) return std::nullopt;
  PortSet ports;
  for (const auto& item : value.is_array() ? value : Json::array({value})) {
    const auto text = item.is_string() ? item.get<std::string>() : dump_json(item);
    const auto some = PortSet::parse(text);
    if (!some) {
      throw Refusal(422, fmt::format("'{}' is not a list of ports from 1 to 65535.\n{}",
                                     printable(text, 80), port_list_rule));
    }
    ports.add(*some);
  }
  return ports;
}

HttpResponse script_response(const Call& call, const Plan& plan) {
  const bool with_programs =
      !call.request.query.contains("programs") || call.flag_parameter("programs");
  return {.content_type = "text/plain; charset=utf-8",
          .body = call.services.settings.probes.script(plan, with_programs)};
}

HttpResponse json_response(const Json& document, int status) {
  return {.status = status, .body = dump_json(document) + "\n"};
}

}  // namespace canary
