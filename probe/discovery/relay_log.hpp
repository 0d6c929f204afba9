#pragma once

#include <vector>

#include "probe/discovery/url.hpp"

// Lists the resolvers and proxies that answer in a run with --local. Each could pass a request on
// in a form that the uplink's tap cannot read. note_relay() is safe to call from a forked child,
// and does nothing without a RelayLog. For a process with one thread.
namespace canary {

class JsonFields;

struct Relay {
  enum class Kind : std::uint8_t {
    udp_resolver,
    tcp_resolver,
    socket_resolver,
    tunnel,
    forward,
    transparent
  };

  Kind kind = Kind::udp_resolver;
  // A transparent proxy has the address at which it took a connection. A resolver behind a socket
  // has its protocol as the scheme.
  Url url;
  bool is_silent = false;

  [[nodiscard]] bool is_resolver() const { return kind <= Kind::socket_resolver; }
  void fields(JsonFields& json);
};

void note_relay(Relay::Kind kind, const Url& url);

// A process has at most one.
class RelayLog {
 public:
  RelayLog();
  ~RelayLog();
  RelayLog(const RelayLog&) = delete;
  RelayLog& operator=(const RelayLog&) = delete;

  // Call these when no child is running.
  [[nodiscard]] static std::vector<Relay> all();
  [[nodiscard]] static bool is_complete();
};

}  // namespace canary
