#include "common/net/refusal.hpp"

#include <ifaddrs.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "common/net/socket.hpp"

namespace canary {
namespace {

// A `blackhole` route makes a route look-up fail with EINVAL, as it does connect(2).
bool is_in_a_black_hole(const Address& peer) {
  const auto bytes = peer.ip_bytes();
  struct {
    nlmsghdr head;
    rtmsg route;
    rtattr attribute;
    char destination[16];
  } request{};
  request.attribute = {static_cast<unsigned short>(RTA_LENGTH(bytes.size())), RTA_DST};
  bytes.copy(request.destination, bytes.size());
  request.route.rtm_family = static_cast<unsigned char>(peer.family());
  request.route.rtm_dst_len = static_cast<unsigned char>(8 * bytes.size());
  request.head = {
      .nlmsg_len = static_cast<unsigned>(NLMSG_LENGTH(sizeof(rtmsg)) + request.attribute.rta_len),
      .nlmsg_type = RTM_GETROUTE,
      .nlmsg_flags = NLM_F_REQUEST};
  struct {
    nlmsghdr head;
    nlmsgerr failure;
  } reply{};
  const Descriptor kernel(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE));
  return kernel && send(kernel.get(), &request, request.head.nlmsg_len, 0) > 0 &&
         recv(kernel.get(), &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply &&
         reply.head.nlmsg_type == NLMSG_ERROR && reply.failure.error == -EINVAL;
}

// As where IPv6 is switched off, which it is in Docker by default.
bool lacks_an_address_for(const Address& peer) {
  ifaddrs* first = nullptr;
  if (peer.is_v4() || getifaddrs(&first) != 0) return false;
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> all(first, freeifaddrs);
  for (const auto* one = first; one != nullptr; one = one->ifa_next) {
    if (one->ifa_addr == nullptr || one->ifa_addr->sa_family != AF_INET6) continue;
    const auto* own = &reinterpret_cast<const sockaddr_in6*>(one->ifa_addr)->sin6_addr;
    if (!IN6_IS_ADDR_LINKLOCAL(own) && (IN6_IS_ADDR_LOOPBACK(own) != 0) == peer.is_loopback())
      return false;
  }
  return true;
}

}  // namespace

bool is_refusal(int error) {
  constexpr int refusals[] = {
      // From the peer, or from a firewall by a reset, by ICMP or by silence.
      ECONNREFUSED, ECONNRESET, ECONNABORTED, EPIPE, ETIMEDOUT, ENOPROTOOPT,
      // There is no route, or no link.
      EHOSTUNREACH, ENETUNREACH, EHOSTDOWN, ENETDOWN, ENONET,
      // From a local firewall, seccomp or a security module.
      EPERM, EACCES, ENOSYS,
      // The kernel offers no such socket.
      EAFNOSUPPORT, EPFNOSUPPORT, EPROTONOSUPPORT, ESOCKTNOSUPPORT};
  return std::ranges::count(refusals, error) > 0;
}

bool is_refusal(int error, const Address& peer) {
  return is_refusal(error) || (error == EINVAL && is_in_a_black_hole(peer)) ||
         (error == EADDRNOTAVAIL && lacks_an_address_for(peer));
}

bool is_out_of_resources(int error) {
  constexpr int shortages[] = {EMFILE, ENFILE, ENOMEM, ENOBUFS, ENOSPC, EAGAIN, EINTR};
  return std::ranges::count(shortages, error) > 0;
}

}  // namespace canary
