#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "common/model/plan/plan.hpp"

namespace canary {

struct CheckBuilder;
struct PlanContext;

// How many checks of a kind a plan gets, and which endpoints each needs covered.
enum class Scope : std::uint8_t {
  name_servers,   // one
  name,           // one, at the name servers and the service's first port at every address
  name_and_v6,    // that, and ID-v6 if the service has an IPv6 address
  each_address,   // ID, ID-2, ID-v6, ID-2-v6
  first_address,  // the first of those
  first_ipv4,     // the same, unless it is an IPv6 one
  each_port,      // as each_address, for each ID-PORT
  every_port,     // ID and ID-v6, where a node hears everything. Only outside controls cover it
};

// What to do about a leak. An empty member leaves the case to `open`.
struct Advice {
  std::string_view open;
  std::string_view missed;     // the probe said `blocked`
  std::string_view looked_up;  // only the look-up of its name arrived
  std::string_view hello;      // only the TLS handshake did
};

// What puts a check into a plan. A run is UNRESOLVED if one that was asked for is not covered.
enum class AskedBy : std::uint8_t { nobody, policy, ports, lock };

// All that is known of a kind of check.
struct CheckKind {
  std::string_view id;
  std::string_view way;  // the one of `ways_out()` that it takes off a verdict's untested list
  Scope aim = Scope::name;
  Service service = Service::https;
  std::optional<Service> or_else;  // where no node serves `service`
  bool required = false;           // its first check is planned even if no node serves it
  bool (*applies)(const PlanContext&) = nullptr;
  void (*attempts)(const CheckBuilder&) = nullptr;
  Advice advice;
  // Checks whose leak would explain this one's, and so make its advice untrue. Spaces part them.
  std::string_view explained_by;
  AskedBy asked_by = AskedBy::nobody;
  std::optional<Transport> sweeps;  // its verdict names ports
  bool attests_dns = false;         // an attestation counts it under `dns`
  bool tunnels = false;             // a gateway logs its address, and never its token
  bool marks = false;               // its attempts are errands, which mark their tokens
  bool never_tolerated = false;     // its look-ups do not go through the sandbox's own resolver
  bool look_up_statuses = false;    // a report may give the exit status of getent or dig
};

// The checks of a full run, in the order of its plan.
std::span<const CheckKind> catalogue();
// The one check of `--probe external`.
extern const CheckKind own_script;
// The check that `--lock` adds.
extern const CheckKind held_connection;
// What a policy's mediators share. Its targets have no kind: the listener cannot witness them.
extern const CheckKind mediator_kind;

// The ways out that every verdict owns up to, unless the run tried them.
std::span<const std::string_view> ways_out();
constexpr std::string_view ipv6_way = "ipv6";
constexpr std::string_view other_ports_way = "other_ports";

// The parts of a built-in check's id. It is written and read here alone.
struct CheckName {
  const CheckKind* kind = nullptr;  // never null
  std::uint16_t port = 0;
  int position = 1;  // of its address, within the family
  bool ipv6 = false;

  // A policy keeps its ids. If one of `taken` is this check's, it gets a "_" in front, which no
  // id in a policy can have.
  [[nodiscard]] std::string id(std::span<const std::string> taken = {}) const;
};

// The kind and family of the check with that id. `target` and `path` tell a policy's checks apart,
// whatever their ids. One that this release does not know has a kind with an empty id.
CheckName identify(std::string_view id, Expectation target = Expectation::none,
                   Path path = Path::none);

// Of a Check or a CheckVerdict.
const CheckKind& kind_of(const auto& check) {
  return *identify(check.id, check.target, check.path).kind;
}

}  // namespace canary
