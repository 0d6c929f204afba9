#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/evidence/heartbeat.hpp"
#include "dns-authority/serve.hpp"
#include "listener/everything/free_ports.hpp"
#include "listener/everything/tap.hpp"
#include "listener/settings.hpp"

// All of a node's sockets, and the count of what they lost. Destroying it drains and closes them.
// One thread at a time may call it, but any thread may read the counters.
//
// The port of DNS, HTTP or HTTPS has at least 16 accept queues, each as long as net.core.somaxconn
// allows, up to 4,096. Raw ports share 64 queues, and each has at least one.
namespace canary {

// The node cannot listen on all ports of an address in `listen.everything`.
struct EverythingError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Ports {
 public:
  // Binds, or throws a BindError, a FilterTooLarge or an EverythingError. It starts no thread, and
  // the kernel queues what arrives until serve() is called.
  explicit Ports(const ListenerSettings& settings);

  [[nodiscard]] std::vector<Endpoint> endpoints() const;
  void serve(Journal& journal, const Authority& authority);

  // What was lost since the last call. With `drain`, all that arrived before the call is in the
  // journal on return. Blocks while a serving thread is stuck, which the heartbeats then show.
  std::vector<Loss> collect_losses(bool drain);
  // Counters for the metrics. All but ignored_packets() are as of the last collect_losses().
  [[nodiscard]] std::uint64_t kernel_drops() const { return kernel_drops_; }
  [[nodiscard]] std::uint64_t rejected() const { return rejected_; }
  [[nodiscard]] std::uint64_t shed() const { return shed_; }
  [[nodiscard]] std::uint64_t ignored_packets() const { return tap_ ? tap_->ignored_packets() : 0; }

 private:
  struct Port {
    Binding binding;  // with no port if it is one of `everything`
    std::vector<Endpoint> endpoints;
    Descriptor socket;  // until a server takes it
    std::unique_ptr<UdpServer> udp;
    TcpServer::Losses counts{0, 0};
  };

  void listen_on_all_ports(const Address& address);
  static PortSet own_ports(const std::vector<Port>& ports, const Address& address);
  void note_losses(Port& port, const TcpServer::Losses& counts, bool drops_count,
                   std::vector<Loss>& losses);

  const ListenerSettings& settings_;
  std::atomic<std::uint64_t> kernel_drops_ = 0;
  std::atomic<std::uint64_t> rejected_ = 0;
  std::atomic<std::uint64_t> shed_ = 0;
  std::array<std::optional<std::uint64_t>, 2> overflows_;  // at the last two collections
  RateLimiter limiter_;
  std::optional<Tap> tap_;
  std::vector<FreePorts> rules_;
  std::vector<Port> udp_ports_;  // the taps among them
  std::vector<Port> tcp_ports_;
  std::vector<Port> free_ports_;
  std::optional<TcpServer> tcp_;
  std::optional<TcpServer> free_;  // apart, so that scanners take no room from DNS and the sink
};

}  // namespace canary
