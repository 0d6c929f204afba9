#include "correlator/api/client_protocol.hpp"

#include <fmt/core.h>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/model/plan/plan.hpp"

namespace canary {
namespace {

// How that program starts the body, always with all five members and with no space.
struct UnnumberedStart {
  std::string environment;
  std::string zone;
  std::string runtime;
  std::string network_mode;
  std::string probe;

  CANARY_FIELDS(environment, zone, runtime, network_mode, probe)
};

}  // namespace

std::string protocol_mismatch(std::string_view protocol) {
  return fmt::format(
      "The client speaks protocol {}, and this server speaks protocol {}.\nUpdate the client and "
      "the "
      "server together.",
      printable(protocol, 20), protocol_version);
}

// It does not name itself, so it is known by the exact form of its request.
bool is_from_unnumbered_canary(const HttpRequest& request) {
  if (request.protocol || request.has_user_agent) return false;
  const auto start = parse_json_as<UnnumberedStart>(request.body);
  if (!start) return false;
  auto text = to_json(*start);
  text.pop_back();  // the closing brace
  return request.body.starts_with(text);
}

}  // namespace canary
