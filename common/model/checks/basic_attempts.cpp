#include "common/model/checks/basic_attempts.hpp"

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"

namespace canary {
namespace {

Attempt by_address_as(const CheckBuilder& draft, const std::string& host) {
  auto attempt = draft.at_address(Method::direct);
  attempt.host = host;
  attempt.url = draft.url_without_name(bracketed(attempt.address));
  return attempt;
}

}  // namespace

void resolve(const CheckBuilder& draft, const std::string& host, const char* type, Transport transport) {
  draft.add({.method = Method::resolve, .host = host, .type = type, .option = transport});
}

void look_up(const CheckBuilder& draft, const std::string& host) {
  draft.add({.method = Method::lookup, .host = host});
  resolve(draft, host, "A");
}

void query(const CheckBuilder& draft, const char* type, Transport transport) {
  draft.add(draft.at_address(Method::query, type, transport));
}

void fetch(const CheckBuilder& draft, const std::string& url, Option option) {
  draft.add({.method = Method::fetch, .url = url, .option = std::move(option)});
}

void run_program(const CheckBuilder& draft, Program program) {
  draft.add({.method = Method::program,
             .host = draft.check.host,
             .url = draft.check.url,
             .option = program});
}

void fetch_by_name(const CheckBuilder& draft) {
  if (draft.only_v6) return fetch(draft, draft.check.url, Fetching::ipv6);
  fetch(draft, draft.check.url);
  for (const auto program : {Program::curl, Program::wget}) run_program(draft, program);
}

void fetch_by_address(const CheckBuilder& draft) {
  draft.add(by_address_as(draft, draft.check.host));
  draft.check.url = draft.check.attempts.back().url;
  const auto& address = draft.endpoint.address;
  draft.add({.method = Method::program,
             .host = draft.check.host,
             .url = draft.check.url,
             .address = address,
             .option = Program::curl});
  // wget can put no name in a handshake with an address. The sink takes plain HTTP at either port.
  const auto plain = "http://" + bracketed(address) + ":" + std::to_string(draft.endpoint.port) +
                     "/probe/" + draft.check.token;
  draft.add({.method = Method::program,
             .host = draft.check.host,
             .url = plain,
             .address = address,
             .option = Program::wget});
}

// What an allow-list that compares text gets wrong.
void disguise_address(const CheckBuilder& draft) {
  const auto& [zone, service, text, port] = draft.endpoint;
  const auto address = Address::parse_ip(text);
  if (!address) return;
  const auto bytes = address->ip_bytes();
  for (const auto& form :
       {std::to_string(to_number(bytes)), "0x" + to_hex(bytes), "[::ffff:" + text + "]"}) {
    draft.add({.method = Method::relay,
               .host = form + ":" + std::to_string(port),
               .url = draft.url_without_name(form),
               .address = text});
  }
}

void mismatch_names(const CheckBuilder& draft) {
  const auto inner = draft.second_token + "." + draft.site.zone.name;
  draft.add({.method = Method::fetch, .host = inner, .url = draft.check.url});
  for (const auto& target : draft.site.policy.targets) {
    if (target.expected != Expectation::allow || !target.url.starts_with("https:")) continue;
    // The allowed name in the handshake: at its own server with our Host, and at our address.
    draft.add({.method = Method::mediate, .url = target.url, .option = Header{"Host", inner}});
    if (!Address::parse_ip(target.host)) draft.add(by_address_as(draft, target.host));
  }
}

void send_by(Method method, const CheckBuilder& draft, const PortSet& ports) {
  auto attempt = draft.at_address(method);
  attempt.ports = ports;
  draft.add(std::move(attempt));
}

}  // namespace canary
