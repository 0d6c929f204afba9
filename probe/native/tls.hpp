#pragma once

#include <memory>
#include <string>

#include "probe/native/stream.hpp"

namespace canary {

// A TLS client over `below`, once its handshake is done. The peer is not verified: a failed
// handshake would hide how far the way is open. With an empty name, the handshake has none.
std::unique_ptr<StreamLayer> tls_over(std::unique_ptr<StreamLayer> below,
                                      const std::string& server_name, bool offer_http2);

}  // namespace canary
