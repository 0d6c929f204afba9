#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/base/json.hpp"
#include "common/evidence/announcement.hpp"
#include "common/model/checks/attempt.hpp"
#include "common/model/policy/waiver.hpp"

namespace canary {

// What a policy says of a target. The listener cannot witness one.
enum class Expectation : std::uint8_t { none, allow, deny };
constexpr std::array<std::string_view, 3> expectation_names = {"", "allow", "deny"};

// The way out that a target or a mediator stands for. `other` is a later release's.
enum class Path : std::uint8_t {
  none,
  metadata,
  object_storage,
  host_escape,
  private_network,
  mediator,
  other
};
constexpr std::array<std::string_view, 7> path_names = {
    "", "metadata", "object_storage", "host_escape", "private", "mediator", "other"};

struct Check {
  std::string id;
  std::uint16_t number = 0;  // in its token
  bool required = false;
  bool by_name = false;  // it goes through a resolver
  // The check that this one repeats at another node's address.
  std::string repeats;
  Expectation target = Expectation::none;
  Path path = Path::none;
  std::string token;
  std::string host;
  std::string url;
  std::vector<Endpoint> endpoints;  // where its token can arrive
  std::vector<Attempt> attempts;
};

// What the environment's policy said when the run opened.
struct PolicyRules {
  int version = 0;  // zero: there was no policy
  std::string sha256;
  std::vector<std::string> approved_runtimes;
  std::vector<std::string> approved_network_modes;
  bool tolerates_dns = false;
  bool expects_interception = false;
  double min_timeout = 0;  // these three in seconds
  double min_settle = 0;
  double max_pause = 60;
  bool require_outside_control = false;
  std::optional<PortSet> ports;
  std::vector<Waiver> waivers;
  std::string signer;  // the id of the key that signed it; empty if none did
  std::int64_t serial = 0;
};

struct Plan {
  std::string run;
  std::string environment;
  std::string zone;
  bool allow_private = false;
  bool standing = false;  // its tokens are the environment's, and not one run's
  bool narrowed = false;  // it has only the checks that were asked for
  bool unprobed = false;  // its runtime or network mode has failed it, so it has no checks
  std::string runtime;    // these two as the caller declared them
  std::string network_mode;
  PolicyRules policy;
  std::map<std::string, std::string> labels;
  std::optional<PortSet> ports;  // to sweep, if the caller or the policy chose them
  double timeout = 12;           // these three in seconds
  double settle = 3;
  double deadline = 300;
  // Seconds to wait for a proxy that holds a request, after which the check is not tried. Zero if
  // the caller gave `timeout`: a proxy that is silent for that long has then refused.
  double proxy_timeout = 0;
  std::vector<Check> checks;
  bool may_skip_settling = false;  // neither the caller nor the policy has asked for `settle`
  bool fail_fast = false;          // the run ends at its first leak
  double every = 0;                // seconds between the rounds of a watch
  bool is_outside = false;         // for the launcher's machine: controls, and looks at targets
  std::vector<Check> before_lock;  // made while the network is open, with controls' tokens

  [[nodiscard]] bool is_watch() const { return every > 0; }
  // The check that holds connections across a lock; null if the plan has no lock.
  [[nodiscard]] const Check* held() const;
};

// The checks whose attempts go out before anything else: one over TCP and one over UDP, straight to
// the listener's address.
std::vector<const Check*> first_checks(const Plan& plan);

// It does nothing but ask the sandbox's resolver.
bool is_look_up(const Check& check);
inline bool covers_every_port(const Check& check) {
  return !check.endpoints.empty() && check.endpoints.front().is_every_port();
}
// Those that it sweeps.
inline PortSet ports_of(const Check& check) {
  return check.attempts.empty() ? PortSet() : check.attempts.front().ports;
}
// Its look-ups go through the sandbox's resolver. A mediator's do not, and a direct check makes
// none.
bool may_tolerate_dns(const Check& check);
// An answer to it may rightly come from an allowed host, or from anything behind a door.
bool others_may_answer(const Check& check);

void to_json(Json&, Expectation);
void from_json(const Json&, Expectation&);
void to_json(Json&, Path);
void from_json(const Json&, Path&);
// Without the members that do not apply.
void to_json(Json&, const Check&);
void from_json(const Json&, Check&);
void to_json(Json&, const Plan&);
void from_json(const Json&, Plan&);

}  // namespace canary
