#pragma once

// The server's log goes to standard error, as text or JSON Lines, with every token removed. Set it
// up on the main thread, before any other starts.
namespace canary {

void set_up_logging(bool json);

}  // namespace canary
