#pragma once

// CAP_NET_RAW and CAP_NET_ADMIN, which `listen.everything` needs only in order to start.
// Capabilities belong to a thread, so call these before a second thread exists.
namespace canary {

bool has_network_capabilities();
// Drops both permanently, for the calling thread and all that it starts.
void drop_network_capabilities();

}  // namespace canary
