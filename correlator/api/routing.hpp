#pragma once

#include "correlator/api/call.hpp"

namespace canary {

// Sets the call's subject. Throws a Refusal if there is no such route, or none for its key.
const Route& route_for(Call& call);

Refusal no_route();

}  // namespace canary
