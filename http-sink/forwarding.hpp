#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "common/base/address.hpp"

// Reads the real client's address from a load balancer in front of the sink, in the PROXY protocol
// or in X-Forwarded-For. It accepts any bytes. Safe on any thread.
namespace canary {

bool is_trusted(const Address& address, std::span<const Network> trusted);

struct ProxyHeader {
  enum class State : std::uint8_t { absent, incomplete, present };
  State state = State::absent;
  std::size_t size_bytes = 0;
  std::optional<Address> source;  // none in a balancer's own health check
};

// Version 1 or 2 of the PROXY protocol, at the start of `bytes`. A malformed header is absent.
ProxyHeader read_proxy_header(std::string_view bytes);

// The last address in X-Forwarded-For that is not one of our proxies. The client could have forged
// any before it.
std::optional<Address> forwarded_client(std::string_view header, std::span<const Network> trusted);

}  // namespace canary
