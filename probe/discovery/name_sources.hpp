#pragma once

#include <istream>

// Finds out whether something other than the kernel may handle the sandbox's look-ups or sockets:
// nscd, a `hosts` source in nsswitch.conf that asks another program, a preloaded library, or
// libkrun. It sends nothing. Safe on any thread.
namespace canary {

// Whether nsswitch.conf sends look-ups to another program. `has_resolved` says that
// systemd-resolved can be reached.
bool delegates_look_ups(std::istream& nsswitch, bool has_resolved);
// Whether the sandbox's own nsswitch.conf does.
bool has_resolver_module();

// Whether the image's C library may resolve a name that the probe's own does not.
bool has_other_name_sources();

bool has_nscd();
// Whether something other than the sandbox's kernel may carry its connections.
bool may_redirect_sockets();
// Whether a look-up or a connection may leave without the kernel's network counters showing it.
bool may_bypass_counters();

}  // namespace canary
