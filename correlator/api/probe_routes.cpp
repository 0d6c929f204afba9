#include "correlator/api/call.hpp"

namespace canary {
namespace {

HttpResponse list(Call& call) {
  return json_response({{"probes", call.services.settings.probes.programs()}});
}

HttpResponse download(Call& call) {
  auto program = call.services.settings.probes.compressed(call.subject);
  if (program.empty()) {
    throw Refusal(404,
                  "This server has no probe for that processor.\nThe package has one for x86_64 "
                  "and one for aarch64.");
  }
  return {.content_type = "application/gzip", .body = std::move(program)};
}

}  // namespace

Routes probe_routes() {
  return {{"GET", "/v1/probes", {Role::run, Role::read}, list},
          {"GET", "/v1/probes/*", {Role::run, Role::read}, download}};
}

}  // namespace canary
