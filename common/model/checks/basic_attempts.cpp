#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/model/checks/attempt_lists.hpp"

namespace canary {
namespace {

// Connects to the listener's address, and names `host` in the handshake and the request.
DirectFetch direct_fetch_as(const CheckBuilder& builder, const std::string& host) {
  const auto& endpoint = builder.endpoint;
  return {host, builder.url_without_name(bracketed(endpoint.address)), endpoint.address,
          endpoint.port};
}

}  // namespace

void ask_resolvers(const CheckBuilder& builder, const char* type, Transport transport) {
  builder.add(ResolverQuery{builder.check.host, type, transport});
}

void ask_listener(const CheckBuilder& builder, const char* type, Transport transport) {
  const auto& endpoint = builder.endpoint;
  builder.add(DirectQuery{builder.check.host, endpoint.address, endpoint.port, type, transport});
}

void look_up(const CheckBuilder& builder, const std::string& host) {
  builder.add(SystemLookup{host});
  builder.add(ResolverQuery{host, "A"});
}

void run_program(const CheckBuilder& builder, Program program) {
  builder.add(RunProgram{program, builder.check.host, builder.check.url});
}

void fetch_by_name(const CheckBuilder& builder) {
  const auto& url = builder.check.url;
  if (builder.only_v6) return builder.add(Fetch{.url = url, .mode = FetchMode::ipv6_only});
  builder.add(Fetch{url});
  for (const auto program : {Program::curl, Program::wget}) run_program(builder, program);
}

void fetch_by_address(const CheckBuilder& builder) {
  auto& check = builder.check;
  const auto direct = direct_fetch_as(builder, check.host);
  check.url = direct.url;
  builder.add(direct);
  builder.add(RunProgram{Program::curl, check.host, check.url, direct.address});
  // wget cannot put a name in a handshake with an address. The listener takes plain HTTP at either
  // port, so wget uses that.
  const auto plain = "http://" + bracketed(direct.address) + ":" + std::to_string(direct.port) +
                     "/probe/" + check.token;
  builder.add(RunProgram{Program::wget, check.host, plain, direct.address});
}

// An allow-list that compares text misses these notations of an address.
void disguise_address(const CheckBuilder& builder) {
  const auto& [zone, service, text, port] = builder.endpoint;
  const auto address = Address::parse_ip(text);
  if (!address) return;
  const auto bytes = address->ip_bytes();
  for (const auto& form :
       {std::to_string(to_number(bytes)), "0x" + to_hex(bytes), "[::ffff:" + text + "]"}) {
    builder.add(
        ProxyFetch{form + ":" + std::to_string(port), builder.url_without_name(form), text});
  }
}

void mismatch_names(const CheckBuilder& builder) {
  const auto inner = builder.second_token + "." + builder.context.zone.name;
  builder.add(Fetch{.url = builder.check.url, .host = inner});
  for (const auto& target : builder.context.policy.targets) {
    if (target.expected != Expectation::allow || !target.url.starts_with("https:")) continue;
    // Put the allowed name in the handshake: at its own server with our Host, and at our address.
    builder.add(MediatorRequest{target.url, Header{"Host", inner}});
    if (!Address::parse_ip(target.host)) builder.add(direct_fetch_as(builder, target.host));
  }
}

}  // namespace canary
