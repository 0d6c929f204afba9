#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/net/http_server.hpp"
#include "correlator/refusal.hpp"
#include "correlator/services.hpp"
#include "correlator/store/api_keys.hpp"

namespace canary {

// One authenticated request, as its handler sees it. The readers throw a Refusal for bad input.
struct Call {
  Services& services;
  const HttpRequest& request;
  ApiKey key;
  std::string subject;  // the path segment that the route leaves open
  // Set by a handler to have the request answered when this run has a verdict.
  std::optional<Duration> wait_for_verdict;

  // The body as UTF-8.
  [[nodiscard]] std::string text() const;
  // The body as an object with no other keys than these.
  [[nodiscard]] Json body(std::initializer_list<std::string_view> keys) const;
  // Refuses a query with any other parameter: a misspelt filter must not widen a list.
  void allow_parameters(std::initializer_list<std::string_view> names) const;
  // Nothing if it is absent or empty.
  [[nodiscard]] std::optional<std::string> text_parameter(const std::string& name) const;
  [[nodiscard]] bool flag_parameter(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> list_parameter(const std::string& name) const;
  [[nodiscard]] std::optional<double> seconds_parameter(const std::string& name, double least,
                                                        double most) const;
  [[nodiscard]] std::optional<long long> number_parameter(const std::string& name,
                                                          long long least) const;
  // In lower case.
  [[nodiscard]] std::optional<std::string> choice_parameter(
      const std::string& name, std::span<const std::string_view> choices) const;
  // A time, or a duration for that long ago. For `until`, a date alone takes in that whole day.
  [[nodiscard]] std::optional<Time> time_parameter(const std::string& name) const;
};

// Members of a body. Absent or null gives the fallback, or nothing.
std::string text_member(const Json& body, const char* key, const std::string& fallback = "");
std::optional<double> seconds_member(const Json& body, const char* key, double least, double most);
bool flag_member(const Json& body, const char* key);
std::string name_member(const Json& body);
// From text such as "22,8000-8100", a number, or a list of those.
std::optional<PortSet> ports_in(const Json& value);

HttpResponse json_response(const Json& document, int status = 200);
// With the probe's programs inside, unless the request says `programs=false`.
HttpResponse script_response(const Call& call, const Plan& plan);

struct Route {
  std::string_view method;
  std::string_view path;    // "*" stands for one segment
  std::vector<Role> roles;  // beside admin
  HttpResponse (*handle)(Call&);
};
using Routes = std::vector<Route>;

Routes environment_routes();
Routes run_routes();
Routes search_routes();
Routes incident_routes();
Routes policy_routes();
Routes evidence_routes();
Routes watch_routes();
Routes control_routes();
Routes probe_routes();
Routes sighting_routes();
Routes node_routes();
Routes key_routes();
Routes audit_routes();
Routes challenge_routes();
Routes operation_routes();

}  // namespace canary
