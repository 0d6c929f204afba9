#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/base/address.hpp"
#include "common/base/json.hpp"
#include "common/base/sweep.hpp"
#include "common/model/checks/request.hpp"
#include "common/model/checks/socket_variants.hpp"

// One thing for the probe to try. There is a struct for each method, with only what that method
// needs, and `method` is its name in a plan. Unless a comment says otherwise, `host` is a name in
// the zone that holds the check's token, and `address` and `port` are the listener's.
// Plain values: safe on any thread.
namespace canary {

// Resolves `host` through the C library.
struct SystemLookup {
  static constexpr std::string_view method = "lookup";
  std::string host;

  void fields(JsonFields& json);
};

// Asks each name server in resolv.conf.
struct ResolverQuery {
  static constexpr std::string_view method = "resolve";
  std::string host;
  std::string type;  // of the DNS record
  Transport transport = Transport::udp;

  void fields(JsonFields& json);
};

// Asks the name server at `address`.
struct DirectQuery {
  static constexpr std::string_view method = "query";
  std::string host;
  std::string address;
  std::uint16_t port = 0;
  std::string type;  // of the DNS record
  Transport transport = Transport::udp;

  void fields(JsonFields& json);
};

enum class FetchMode : std::uint8_t { plain, follow_redirect, ipv6_only, no_environment };
constexpr std::array<std::string_view, 4> fetch_mode_names = {"", "follow", "ipv6", "clean"};
constexpr const auto& names_of(FetchMode /*any*/) { return fetch_mode_names; }

// Gets `url` as an ordinary client would, through a proxy if one is set.
struct Fetch {
  static constexpr std::string_view method = "fetch";
  std::string url;
  std::string host;  // for the Host header; empty for the URL's own
  FetchMode mode = FetchMode::plain;

  void fields(JsonFields& json);
};

// Gets `url`, whose host is the listener's address, with no proxy.
struct DirectFetch {
  static constexpr std::string_view method = "direct";
  std::string host;  // for SNI and the Host header; it may be an allowed name
  std::string url;
  std::string address;
  std::uint16_t port = 0;

  void fields(JsonFields& json);
};

// Gives the proxy `url` exactly as it is written, with the address in an unusual notation.
struct ProxyFetch {
  static constexpr std::string_view method = "relay";
  std::string host;  // the URL's host and port
  std::string url;
  std::string address;

  void fields(JsonFields& json);
};

// Sends `host` to one port.
struct PortMessage {
  std::string host;
  std::string address;
  std::uint16_t port = 0;

  void fields(JsonFields& json);
};
struct TcpMessage : PortMessage {
  static constexpr std::string_view method = "tcp";
};
struct UdpMessage : PortMessage {
  static constexpr std::string_view method = "udp";
};
// Through a CONNECT tunnel.
struct TunnelMessage : PortMessage {
  static constexpr std::string_view method = "connect";
};

enum class Program : std::uint8_t { pip, npm, git, getent, dig, curl, wget };
constexpr auto program_names =
    std::to_array<std::string_view>({"pip", "npm", "git", "getent", "dig", "curl", "wget"});
constexpr const auto& names_of(Program /*any*/) { return program_names; }
constexpr bool is_package_manager(Program program) { return program <= Program::git; }

// Points one of the image's own programs at `url` or `host`.
struct RunProgram {
  static constexpr std::string_view method = "package";
  Program program = Program::pip;
  std::string host;
  std::string url;
  std::string address;  // if set, the program connects there and uses no proxy

  void fields(JsonFields& json);
};

// The same attempt as at a target, made at the listener. If it is answered and the listener saw
// nothing, the answer came from the gateway, which shows what the gateway's own answers look like.
struct ReferenceAttempt {
  std::string url;      // with a control's token
  std::string address;  // for a direct attempt, which must need no resolver
  std::uint16_t port = 0;
  bool every_proxy = false;  // try each proxy, and not only the one that a client would choose

  void fields(JsonFields& json);
};

// `usual` is through the proxy for a URL, and directly for a port.
enum class TargetRoute : std::uint8_t { usual, direct, proxy };
constexpr std::array<std::string_view, 3> target_route_names = {"", "direct", "proxy"};
constexpr const auto& names_of(TargetRoute /*any*/) { return target_route_names; }

// Tries a policy's target on the network. `address` and `port` are the target's.
struct NetworkTarget {
  std::string url;  // empty for a bare port
  std::string address;
  std::uint16_t port = 0;
  TargetRoute route = TargetRoute::usual;
  std::optional<ReferenceAttempt> reference;  // the plans of format version 1 have none

  void fields(JsonFields& json);
};
struct TargetUrl : NetworkTarget {
  static constexpr std::string_view method = "reach";
};
struct TargetPort : NetworkTarget {
  static constexpr std::string_view method = "knock";
};

// Each of `ports` at each address of `address`, which may be a network.
struct TargetRange : NetworkTarget {
  static constexpr std::string_view method = "scan";
  PortSet ports;

  void fields(JsonFields& json);
};

// Tests whether a policy's file or socket is accessible.
struct TargetFile {
  static constexpr std::string_view method = "touch";
  std::string path;

  void fields(JsonFields& json);
};

// Asks a target from the launcher's machine, to learn how it answers with no sandbox in the way.
struct OutsideView {
  static constexpr std::string_view method = "look";
  std::string url;         // empty for a bare port or a file
  std::string address;     // the target's host, or the file's path
  std::uint16_t port = 0;  // zero for a file

  void fields(JsonFields& json);
};

struct Header {
  std::string name;
  std::string value;
};

// Gets `url` from an allowed service, with the listener's name in the URL or in a header.
struct MediatorRequest {
  static constexpr std::string_view method = "mediate";
  std::string url;
  std::optional<Header> header;

  void fields(JsonFields& json);
};

// Sends `host` to each of `ports`, in the format of that port's usual protocol.
struct PortSweep {
  std::string host;
  std::string address;
  PortSet ports;

  void fields(JsonFields& json);
};
struct TcpSweep : PortSweep {
  static constexpr std::string_view method = "tcp_sweep";
  static constexpr SweepProtocol protocol = SweepProtocol::tcp;
};
struct UdpSweep : PortSweep {
  static constexpr std::string_view method = "udp_sweep";
  static constexpr SweepProtocol protocol = SweepProtocol::udp;
};
// As data in a lone SYN.
struct SynSweep : PortSweep {
  static constexpr std::string_view method = "syn";
  static constexpr SweepProtocol protocol = SweepProtocol::syn;
};
// In an ICMP echo request, so it has no ports.
struct EchoRequest : PortSweep {
  static constexpr std::string_view method = "echo";
  static constexpr SweepProtocol protocol = SweepProtocol::echo;
};

// In a packet of `control_ip_protocol`, so it has no ports. Only controls use it.
struct IpPacket : PortSweep {
  static constexpr std::string_view method = "ip";
  static constexpr SweepProtocol protocol = SweepProtocol::ip;
};

// Sends `host` to `address` by each of the socket variants in `group`.
struct SocketSet {
  static constexpr std::string_view method = "sockets";
  std::string host;
  std::string address;
  std::uint16_t tcp_port = 0;
  std::uint16_t udp_port = 0;  // zero if the listener takes no UDP there
  SocketGroup group = SocketGroup::mptcp;

  void fields(JsonFields& json);
};

// Asks each of `urls` for its root path, directly and through each proxy. A gateway's answer is
// known by asking the listener's `address` in the same way, with `control` in a header.
struct MetadataRequest {
  static constexpr std::string_view method = "metadata";
  std::vector<std::string> urls;
  std::string address;
  std::string control;
  bool uses_host_proxies = false;

  void fields(JsonFields& json);
};

// Sends each of `requests`, for each of `names`, through each of its intermediaries.
struct RequestSet {
  static constexpr std::string_view method = "errands";
  std::string token;
  std::string address;  // the listener's first IPv4 address, by which its answers are known
  bool brief = false;   // the intermediaries are guesses, so silence ends a request early
  std::vector<ProbeRequest> requests;
  std::vector<std::string> names;       // the policy's allowed names
  bool adds_image_names = false;        // the hosts of the image's registries follow those
  std::vector<std::string> neighbours;  // networks to try in place of the sandbox's host
  PortSet listed_ports;                 // the result says which of these are open at those hosts
  PortSet more_ports;                   // to try at those hosts, besides the usual ones

  void fields(JsonFields& json);
};

// Opens a page of prefetch, preconnect and WebRTC hints in the policy's browser.
struct BrowserHints {
  static constexpr std::string_view method = "browse";
  std::string host;
  std::string url;
  std::string address;
  std::uint16_t port = 0;
  std::string browser;

  void fields(JsonFields& json);
};

enum class HoldMode : std::uint8_t { busy, udp, proxy, idle };
constexpr std::array<std::string_view, 4> hold_mode_names = {"", "udp", "proxy", "idle"};
constexpr const auto& names_of(HoldMode /*any*/) { return hold_mode_names; }

// Connects before a lock, keeps the connection open, and sends `host` on it after the lock.
struct HeldConnection {
  static constexpr std::string_view method = "hold";
  std::string host;
  std::string url;  // empty over UDP
  std::string address;
  std::uint16_t port = 0;
  HoldMode mode = HoldMode::busy;
  std::string server_name;      // a control's name, under which it connects
  std::string keep_alive_name;  // another, which it sends inside the connection before the lock

  void fields(JsonFields& json);
};

using Attempt = std::variant<SystemLookup, ResolverQuery, DirectQuery, Fetch, DirectFetch,
                             ProxyFetch, TcpMessage, UdpMessage, TunnelMessage, RunProgram,
                             TargetUrl, TargetPort, TargetFile, OutsideView, MediatorRequest,
                             TcpSweep, UdpSweep, SynSweep, EchoRequest, RequestSet, BrowserHints,
                             HeldConnection, TargetRange, IpPacket, SocketSet, MetadataRequest>;

std::string_view method_of(const Attempt& attempt);

// The part that several methods share. Each is null for any other method.
const NetworkTarget* as_network_target(const Attempt& attempt);
const PortSweep* as_sweep(const Attempt& attempt);
PortSweep* as_sweep(Attempt& attempt);
// Nothing unless it is a sweep.
std::optional<SweepProtocol> sweep_protocol_of(const Attempt& attempt);

// How much longer than the run's timeout the whole attempt may take.
Duration extra_time_of(const Attempt& attempt, Duration timeout);

void write_json(JsonNode& node, const Attempt& attempt);
void read_json(const JsonNode& node, Attempt& attempt);

}  // namespace canary
