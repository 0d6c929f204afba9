#pragma once

#include <string>

namespace canary {

// Whether pip, npm or git is here, and could reach nothing that another check has not tried. It
// decides as probe/shell/packages.sh does, and spares the attempt a shell.
bool has_nothing_to_reach(const std::string& manager);

}  // namespace canary
