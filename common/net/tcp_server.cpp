#include "common/net/tcp_server.hpp"

#include <algorithm>

#include "common/net/tcp_loop.hpp"

namespace canary {

std::size_t thread_count(const ConnectionLimits& limits) {
  constexpr std::size_t least_connections = 64;
  constexpr std::size_t least_bytes = std::size_t{8} << 20U;
  return std::clamp<std::size_t>(
      std::min(std::min(limits.connections, limits.connections_per_source) / least_connections,
               limits.held_bytes / least_bytes),
      1, limits.threads);
}

TcpServer::TcpServer(std::vector<TcpPort> ports, const ConnectionLimits& limits)
    : port_count_(ports.size()) {
  const auto count = std::min(thread_count(limits), ports.size());
  for (std::size_t loop = 0; loop < count; ++loop) {
    auto share = limits;
    share.connections /= count;
    share.connections_per_source /= count;
    share.held_bytes /= count;
    std::vector<TcpPort> own;
    for (auto i = loop; i < ports.size(); i += count) own.push_back(std::move(ports[i]));
    loops_.push_back(std::make_unique<TcpLoop>(std::move(own), share));
  }
}

TcpServer::~TcpServer() = default;

std::vector<TcpServer::Missed> TcpServer::sweep(bool drain) {
  std::vector<std::future<std::vector<Missed>>> sweeps;
  sweeps.reserve(loops_.size());
  for (const auto& loop : loops_) sweeps.push_back(loop->sweep(drain));
  std::vector<Missed> missed(port_count_);
  for (std::size_t loop = 0; loop < sweeps.size(); ++loop) {
    const auto own = sweeps[loop].get();
    for (std::size_t i = 0; i < own.size(); ++i) missed[loop + i * sweeps.size()] = own[i];
  }
  return missed;
}

}  // namespace canary
