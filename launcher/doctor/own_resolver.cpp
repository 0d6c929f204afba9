#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/dns_question.hpp"
#include "common/net/exchange.hpp"
#include "launcher/doctor/diagnosis.hpp"

namespace canary {

Diagnosis diagnose_with_own_resolver(const std::string& zone) {
  const auto resolver = Address::parse_ip(system_name_servers().front(), 53).value_or(Address());
  // Every name in the zone exists, and no cache has this one.
  const auto question = dns_question(to_hex(random_bytes(8)) + "." + zone, "A", false);
  const auto reply = read_dns_reply(exchange(resolver, SOCK_DGRAM, question, 2s,
                                             [](std::string_view some) { return !some.empty(); }));
  const auto who = "this machine's resolver, " + resolver.text() + ",";
  const std::string remedy =
      "Delegate the zone. For a private one, have the resolvers forward it to the listener, and "
      "name one in the server's control.resolver.\nOtherwise a name that leaks never reaches the "
      "listener.";
  if (!reply || (reply->authoritative && !reply->recursion_available)) {
    return {"delegation", Health::warning,
            zone + " may not be delegated: " + who +
                (reply ? " is the listener itself" : " does not answer"),
            remedy};
  }
  if (reply->rcode != 0 || reply->answers == 0)
    return {"delegation", Health::failed,
            zone + " is not delegated: " + who + " finds no name in it", remedy};
  return {"delegation", Health::ok, who + " finds names in " + zone};
}

}  // namespace canary
