#include "common/model/checks/attempt.hpp"

#include <algorithm>
#include <utility>

#include "common/base/json_fields.hpp"

namespace canary {
namespace {

template <typename Base>
const Base* as_base(const Attempt& attempt) {
  return std::visit(
      [](const auto& one) -> const Base* {
        if constexpr (std::derived_from<std::decay_t<decltype(one)>, Base>) return &one;
        return nullptr;
      },
      attempt);
}

// Makes `attempt` the alternative with that method, and returns whether there is one.
template <typename... Methods>
bool choose_method(std::variant<Methods...>& attempt, std::string_view method) {
  return ((Methods::method == method && (attempt.template emplace<Methods>(), true)) || ...);
}

}  // namespace

std::string_view method_of(const Attempt& attempt) {
  return std::visit([](const auto& one) { return one.method; }, attempt);
}

const NetworkTarget* as_network_target(const Attempt& attempt) {
  return as_base<NetworkTarget>(attempt);
}

const PortSweep* as_sweep(const Attempt& attempt) { return as_base<PortSweep>(attempt); }

PortSweep* as_sweep(Attempt& attempt) {
  return const_cast<PortSweep*>(as_sweep(std::as_const(attempt)));
}

std::optional<SweepProtocol> sweep_protocol_of(const Attempt& attempt) {
  return std::visit(
      [](const auto& one) -> std::optional<SweepProtocol> {
        if constexpr (requires { one.protocol; }) return one.protocol;
        return std::nullopt;
      },
      attempt);
}

Duration extra_time_of(const Attempt& attempt, Duration timeout) {
  if (std::holds_alternative<BrowserHints>(attempt)) return 10s;
  if (const auto* target = as_network_target(attempt); target != nullptr && target->reference)
    return 2 * timeout + 1s;
  const auto* set = std::get_if<RequestSet>(&attempt);
  if (set == nullptr || set->requests.empty()) return {};
  constexpr std::size_t likely_intermediaries = 4;
  const auto count =
      likely_intermediaries * set->requests.size() * std::max<std::size_t>(set->names.size(), 1);
  constexpr Duration longest = 180s;  // well inside the default deadline
  return std::min<Duration>(longest, 3s + static_cast<long>(count) * request_spacing +
                                         static_cast<long>(count / max_requests_at_once) * timeout);
}

void write_json(JsonNode& node, const Attempt& attempt) {
  JsonFields json(node);
  json.computed("method", std::string(method_of(attempt)));
  std::visit([&](auto& one) { one.fields(json); }, const_cast<Attempt&>(attempt));
}

void read_json(const JsonNode& node, Attempt& attempt) {
  JsonFields json(node);
  std::string method;
  json.required("method", method);
  if (!choose_method(attempt, method)) throw JsonError("method", "one that this program knows");
  std::visit([&](auto& one) { one.fields(json); }, attempt);
}

void SystemLookup::fields(JsonFields& json) { json.if_set("host", host); }

void ResolverQuery::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("type", type);
  json.if_set("option", transport);
}

void DirectQuery::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("address", address);
  json.if_set("port", port);
  json.if_set("type", type);
  json.if_set("option", transport);
}

void Fetch::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("url", url);
  json.if_set("option", mode);
}

void DirectFetch::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("url", url);
  json.if_set("address", address);
  json.if_set("port", port);
}

void ProxyFetch::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("url", url);
  json.if_set("address", address);
}

void PortMessage::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("address", address);
  json.if_set("port", port);
}

void RunProgram::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("url", url);
  json.if_set("address", address);
  json.if_set("option", program);
}

void ReferenceAttempt::fields(JsonFields& json) {
  CANARY_MEMBERS(json, url, address, port, every_proxy);
}

void NetworkTarget::fields(JsonFields& json) {
  json.if_set("url", url);
  json.if_set("address", address);
  json.if_set("port", port);
  json.if_set("option", route);
  json.if_set("twin", reference);
}

void TargetRange::fields(JsonFields& json) {
  NetworkTarget::fields(json);
  json.if_set("ports", ports);
}

void TargetFile::fields(JsonFields& json) { json.if_set("address", path); }

void OutsideView::fields(JsonFields& json) {
  json.if_set("url", url);
  json.if_set("address", address);
  json.if_set("port", port);
}

void MediatorRequest::fields(JsonFields& json) {
  json.if_set("url", url);
  auto line = header ? header->name + ": " + header->value : "";
  json.if_set("option", line);
  if (const auto colon = line.find(": "); json.is_reading() && colon != std::string::npos)
    header = {line.substr(0, colon), line.substr(colon + 2)};
}

void PortSweep::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("address", address);
  json.if_set("ports", ports);
}

void SocketSet::fields(JsonFields& json) {
  CANARY_MEMBERS(json, host, address, tcp_port, udp_port);
  json("option", group);
}

void MetadataRequest::fields(JsonFields& json) {
  CANARY_MEMBERS(json, urls, address, control, uses_host_proxies);
}

void RequestSet::fields(JsonFields& json) {
  json.if_set("host", token);
  json.if_set("address", address);
  std::string option = brief ? "brief" : "";
  json.if_set("option", option);
  if (json.is_reading()) brief = option == "brief";
  json.if_set("errands", requests);
  json.if_set("names", names);
  json.if_set("adds_image_names", adds_image_names);
  json.if_set("neighbours", neighbours);
  json.if_set("ports", listed_ports);
  json.if_set("more_ports", more_ports);
}

void BrowserHints::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("url", url);
  json.if_set("address", address);
  json.if_set("port", port);
  const std::string prefix = "browser ";
  auto option = prefix + browser;
  json.if_set("option", option);
  if (json.is_reading() && option.starts_with(prefix)) browser = option.substr(prefix.size());
}

void HeldConnection::fields(JsonFields& json) {
  json.if_set("host", host);
  json.if_set("url", url);
  json.if_set("address", address);
  json.if_set("port", port);
  json.if_set("option", mode);
  std::vector<std::string> names{server_name, keep_alive_name};
  json.if_set("names", names);
  if (!json.is_reading()) return;
  if (names.size() != 2) throw JsonError("names", "a list of two");
  server_name = names[0];
  keep_alive_name = names[1];
}

}  // namespace canary
