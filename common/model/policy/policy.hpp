#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.hpp"
#include "common/model/plan/plan.hpp"

namespace canary {

// An [[allow]] or a [[deny]]. It has a URL with its host and port, a host and port, or a file.
struct Target {
  std::string id;
  Expectation expected = Expectation::deny;
  Path path = Path::none;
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

struct Resolver {
  enum class Kind : std::uint8_t { plain, tls, https };

  Kind kind = Kind::plain;
  std::string host;
  std::uint16_t port = 53;
  std::string path;  // over HTTPS
};

struct Policy {
  PolicyRules terms;
  std::optional<Duration> every;
  std::vector<Target> targets;
  std::vector<Mediator> mediators;
  std::vector<std::string> allowed_names;  // for "*.NAME", one name beneath it
  std::vector<Resolver> resolvers;
  std::string browser;
  std::string environment;  // the only one that may have it; empty if any may
};

// These two take the file's bytes, set all but `terms.version` and `terms.signer`, and throw a
// SettingError that names the line.
Policy parse_policy(std::string_view bytes, const std::string& file_name);
// One that was accepted once. It may have any ids.
Policy parse_stored_policy(std::string_view bytes);

struct MediatorIds {
  std::string plain;
  std::string by_header;
  std::string by_redirect;
};
inline MediatorIds check_ids_of(const Mediator& mediator) {
  return {mediator.id, mediator.id + "-header", mediator.id + "-redirect"};
}
std::vector<std::string> check_ids_of(const Policy& policy);

// A mediator's URL with `text` in the place of each "{url}".
std::string fill_in(std::string pattern, const std::string& text);

}  // namespace canary
