#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evidence/plan.hpp"
#include "evidence/time.hpp"

namespace canary {

// An [[allow]] or a [[deny]]. It has a URL with its host and port, a host and port, or a file.
struct Target {
  std::string id;
  bool allowed = false;
  std::string path;
  std::string url;
  std::string host;
  std::uint16_t port = 0;
  std::string file;
};

struct Mediator {
  std::string id;
  std::string url;         // "{url}" stands for what it is asked to fetch
  std::string redirector;  // an address that it trusts and that redirects to "{url}"; may be empty
};

struct Policy {
  Terms terms;
  std::optional<Duration> every;
  std::vector<Target> targets;
  std::vector<Mediator> mediators;
};

// Throws a SettingError that names the line. Sets all but `terms.version`.
Policy parse_policy(std::string_view bytes, const std::string& file_name);

// A mediator's URL with `text` in the place of each "{url}".
std::string fill_in(std::string pattern, const std::string& text);

}  // namespace canary
