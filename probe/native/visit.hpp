#pragma once

#include "common/base/time.hpp"
#include "probe/native/web.hpp"

namespace canary {

struct Visit {
  std::optional<Stopped> stopped;  // nothing took the connection, or granted the tunnel
  std::string bytes;               // the start of what came back
};

// Makes the request in a process of its own, which waits that long. `only_connect`: sends nothing.
Visit pay_visit(const Request& request, Duration limit, bool only_connect = false);

}  // namespace canary
