#pragma once

#include "cli/syntax.hpp"

namespace canary {

// The commands that run on a server's own machine.
void add_serve(Syntax& program);
void add_init(Syntax& program);
void add_renew(Syntax& acme);

}  // namespace canary
