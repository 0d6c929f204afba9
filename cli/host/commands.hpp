#pragma once

#include "cli/syntax.hpp"

// The commands that run on a server's own machine, which the static client lacks. For the main
// thread.
namespace canary {

void add_serve(Syntax& program);
void add_init(Syntax& program);
void add_renew(Syntax& acme);

}  // namespace canary
