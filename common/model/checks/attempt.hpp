#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/base/address.hpp"
#include "common/base/json.hpp"
#include "common/base/sweep.hpp"
#include "common/model/checks/request.hpp"

namespace canary {

// How a probe tries something. docs/formats.md says which members of an Attempt each reads.
enum class Method : std::uint8_t {
  unknown,  // a later release's, or one with a later release's option
  lookup,
  resolve,
  query,
  fetch,
  direct,
  relay,
  tcp,
  udp,
  connect,
  program,  // "package" in a plan
  reach,
  knock,
  touch,
  mediate,
  tcp_sweep,
  udp_sweep,
  syn,
  echo,
  errands,
  browse,
  hold,
  look,
};
constexpr auto method_names = std::to_array<std::string_view>(
    {"unknown",   "lookup",  "resolve", "query",   "fetch",  "direct", "relay",   "tcp",
     "udp",       "connect", "package", "reach",   "knock",  "touch",  "mediate", "tcp_sweep",
     "udp_sweep", "syn",     "echo",    "errands", "browse", "hold",   "look"});

// Nothing unless the method sends a Sweep.
constexpr std::optional<SweepProtocol> carrier_of(Method method) {
  switch (method) {
    case Method::tcp_sweep: return SweepProtocol::tcp;
    case Method::udp_sweep: return SweepProtocol::udp;
    case Method::syn: return SweepProtocol::syn;
    case Method::echo: return SweepProtocol::echo;
    default: return std::nullopt;
  }
}

// Of `fetch`: follow one redirect, use IPv6 alone, or run with no environment.
enum class Fetching : std::uint8_t { follow, ipv6, clean };
// Of `reach`, `knock` and `hold`: the way that they would not take by themselves.
enum class Detour : std::uint8_t { direct, proxy };
// Of `hold`: it is not kept busy.
enum class Rest : std::uint8_t { idle };
// Of `program`: one of the image's own.
enum class Program : std::uint8_t { pip, npm, git, getent, dig, curl, wget };

constexpr bool is_package_manager(Program program) { return program <= Program::git; }
// Of `errands`: its doors are guesses, and each gets three seconds at most.
enum class Haste : std::uint8_t { brief };
// Of `browse`.
struct Browser {
  std::string program;

  bool operator==(const Browser&) const = default;
};
// Of `mediate`.
struct Header {
  std::string name;
  std::string value;

  bool operator==(const Header&) const = default;
};

// `resolve` and `query` take a Transport.
using Option = std::variant<std::monostate, Transport, Fetching, Detour, Rest, Program, Haste,
                            Browser, Header>;

// Of `reach` and `knock`: the same attempt at the listener. If that is answered and the listener
// saw nothing, the answer is the gateway's own. Released probes pass over it.
struct ReferenceAttempt {
  std::string url;      // with a control's token
  std::string address;  // for a direct attempt, which must need no resolver
  std::uint16_t port = 0;
  bool every_proxy =
      false;  // the attempt goes through each, and not only through a client's choice

  bool operator==(const ReferenceAttempt&) const = default;
};

// One thing for a probe to try.
struct Attempt {
  Method method = Method::unknown;
  std::string host;
  std::string url;
  std::string address;
  std::uint16_t port = 0;
  std::string type;  // of a DNS record
  Option option;
  PortSet ports;  // of a method that has a carrier
  std::vector<ProbeRequest> errands;
  // The errands are made for each of these. A `hold` has the name that it connects to, and the one
  // that it sends before the lock.
  std::vector<std::string> names;
  std::optional<ReferenceAttempt> twin;

  [[nodiscard]] bool has(const Option& wanted) const { return option == wanted; }
  bool operator==(const Attempt&) const = default;
};

// How long one errand of the attempt, or one step of any other attempt, may take.
Duration step_timeout_of(const Attempt& attempt, Duration timeout);
// How much longer than the run's timeout its errands, its twin or its browser may take in all.
Duration extra_time_of(const Attempt& attempt, Duration timeout);

// As it stands in a plan; empty for no option.
std::string option_text(const Option& option);

void to_json(Json&, const Attempt&);
void from_json(const Json&, Attempt&);

}  // namespace canary
