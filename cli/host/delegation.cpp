#include "cli/host/delegation.hpp"

#include <algorithm>
#include <set>

#include "cli/output.hpp"
#include "common/base/bytes.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/text.hpp"
#include "common/model/coverage/coverage.hpp"
#include "common/net/exchange.hpp"
#include "common/net/ldns.hpp"
#include "common/net/socket.hpp"

namespace canary {
namespace {

using Names = std::set<std::string>;

std::string field_text(const ldns_rdf* field) {
  const std::unique_ptr<char, decltype(&std::free)> text(ldns_rdf2str(field), std::free);
  auto plain = to_lower(printable_ascii(text ? text.get() : ""));
  if (plain.ends_with('.')) plain.pop_back();
  return plain;
}

Packet parse_packet(std::string_view message) {
  ldns_pkt* packet = nullptr;
  return Packet(ldns_wire2pkt(&packet, unsigned_data(message), message.size()) == LDNS_STATUS_OK
                    ? packet
                    : nullptr);
}

Packet ask_over_tcp(const Address& server, std::string_view query) {
  std::string framed;
  put_number(framed, query.size(), 2);
  const auto reply =
      exchange(server, SOCK_STREAM, framed.append(query), 4s, [](std::string_view so_far) {
        ByteReader reader(so_far);
        reader.sized(2);
        return reader.ok();
      });
  return parse_packet(ByteReader(reply).sized(2));
}

// Null if no reply came. A truncated reply is returned only if the retry over TCP fails.
Packet ask(const Address& server, const std::string& name, ldns_rr_type type, bool recursive) {
  ldns_pkt* made = nullptr;
  ldns_pkt_query_new_frm_str(&made, (name + ".").c_str(), type, LDNS_RR_CLASS_IN,
                             recursive ? LDNS_RD : 0);
  const Packet query(made);
  if (!query) return nullptr;
  ldns_pkt_set_random_id(made);
  ldns_pkt_set_edns_udp_size(made, 1232);
  std::uint8_t* wire = nullptr;
  std::size_t size = 0;
  ldns_pkt2wire(&wire, made, &size);
  const std::unique_ptr<std::uint8_t, LdnsFree> owned(wire);
  const std::string_view message(reinterpret_cast<const char*>(wire), size);
  for (int attempt = 0; attempt < 2; ++attempt) {
    auto reply = exchange(server, SOCK_DGRAM, message, 2s,
                          [](std::string_view so_far) { return !so_far.empty(); });
    if (reply.size() >= LDNS_HEADER_SIZE && LDNS_TC_WIRE(unsigned_data(reply)) != 0) {
      if (auto whole = ask_over_tcp(server, message)) return whole;
      // It may be cut within a record, so only its flags are kept.
      reply = reply.substr(0, 4) + std::string(LDNS_HEADER_SIZE - 4, '\0');
    }
    if (auto packet = parse_packet(reply)) return packet;
  }
  return nullptr;
}

// Why the reply is of no use; empty if it is usable.
std::string failure_in(const Packet& reply) {
  if (ldns_pkt_tc(reply.get())) return "truncates its answer, and gives none over TCP";
  const auto code = ldns_pkt_get_rcode(reply.get());
  if (code == LDNS_RCODE_NOERROR || code == LDNS_RCODE_NXDOMAIN) return "";
  const auto* known = ldns_lookup_by_id(ldns_rcodes, code);
  return std::string("answers ") + (known != nullptr ? known->name : "with an error");
}

// The data of the name's records of that type, from any section.
Names values_in(const Packet& reply, const std::string& name, ldns_rr_type type) {
  Names values;
  if (!reply) return values;
  for (const auto* list : {ldns_pkt_answer(reply.get()), ldns_pkt_authority(reply.get()),
                           ldns_pkt_additional(reply.get())}) {
    for (std::size_t i = 0; i < ldns_rr_list_rr_count(list); ++i) {
      const auto* record = ldns_rr_list_rr(list, i);
      if (ldns_rr_get_type(record) == type && field_text(ldns_rr_owner(record)) == name)
        values.insert(field_text(ldns_rr_rdf(record, 0)));
    }
  }
  return values;
}

std::string listed(const Names& names) { return join(std::vector(names.begin(), names.end())); }

class DelegationCheck {
 public:
  DelegationCheck(const Zone& zone, const Address& resolver) : zone_(zone), resolver_(resolver) {}

  Diagnosis run() {
    auto parent = zone_.name;
    Names servers;
    while (servers.empty() && !parent.empty()) {
      parent.erase(0, std::min(parent.find('.'), parent.size() - 1) + 1);
      const auto reply = ask(resolver_, parent, LDNS_RR_TYPE_NS, true);
      if (!reply)
        return {"delegation", Health::failed,
                "the resolver " + resolver_.text() + " does not answer",
                "Fix /etc/resolv.conf, or set control.resolver."};
      // Going on to the next zone up would blame one that was never meant to delegate ours.
      if (const auto failure = failure_in(reply); !failure.empty()) {
        return {"delegation", Health::failed,
                "asked for the name servers of " + parent + "., the resolver " + resolver_.text() +
                    " " + failure,
                "Check that domain's name servers and DNSSEC, or set control.resolver to another "
                "resolver."};
      }
      servers = values_in(reply, parent, LDNS_RR_TYPE_NS);
    }
    return ask_each(servers, parent);
  }

 private:
  // Every server is asked, since one with stale records would mislead some resolvers.
  [[nodiscard]] Diagnosis ask_each(const Names& servers, const std::string& parent) const {
    int answered = 0;
    std::vector<std::string> failures;
    for (const auto& server : servers) {
      const auto referral = referral_from(server);
      if (!referral) continue;
      if (const auto failure = failure_of_parent(referral); !failure.empty()) {
        failures.push_back("the parent's server " + server + " " + failure);
        continue;
      }
      ++answered;
      const auto mismatch = mismatch_in(referral);
      if (mismatch.empty()) continue;
      return {"delegation", Health::failed, "the parent's server " + server + " " + mismatch,
              "Where the DNS of " + parent +
                  ". is kept, set exactly these records, and wait for the old ones to expire:\n" +
                  records_text(delegation_records(zone_))};
    }
    const auto delegated = zone_.name + " is delegated to this listener";
    if (!failures.empty()) {
      return {"delegation", Health::warning,
              (answered > 0 ? delegated + ", but " : "the delegation could not be read: ") +
                  join(failures, "; "),
              "Tell whoever runs the DNS of " + parent +
                  "., unless a firewall here answers or stops queries to port 53."};
    }
    if (answered > 0) return {"delegation", Health::ok, delegated};
    return {"delegation", Health::warning,
            "no name server of the parent of " + zone_.name + " could be asked",
            "Check that the domain is registered, and that this host may send to port 53."};
  }

  // Only an authority can say that there is no delegation.
  [[nodiscard]] std::string failure_of_parent(const Packet& reply) const {
    if (auto failure = failure_in(reply); !failure.empty()) return failure;
    const bool is_conclusive =
        ldns_pkt_aa(reply.get()) || !values_in(reply, zone_.name, LDNS_RR_TYPE_NS).empty();
    return is_conclusive ? "" : "answers without authority";
  }

  [[nodiscard]] Names addresses_of(const std::string& name, const Packet& glue) const {
    Names all;
    for (const auto type : {LDNS_RR_TYPE_A, LDNS_RR_TYPE_AAAA}) {
      all.merge(glue ? values_in(glue, name, type)
                     : values_in(ask(resolver_, name, type, true), name, type));
    }
    return all;
  }

  // A failure is returned only if every address of the server fails.
  [[nodiscard]] Packet referral_from(const std::string& server) const {
    Packet last;
    for (const auto& text : addresses_of(server, nullptr)) {
      const auto address = Address::parse_ip(text, 53);
      auto reply = address ? ask(*address, zone_.name, LDNS_RR_TYPE_NS, false) : nullptr;
      if (!reply) continue;
      last = std::move(reply);
      if (failure_of_parent(last).empty()) break;
    }
    return last;
  }

  [[nodiscard]] std::string mismatch_in(const Packet& referral) const {
    const auto named = values_in(referral, zone_.name, LDNS_RR_TYPE_NS);
    if (named.empty()) return "does not delegate " + zone_.name;
    const Packet no_glue;
    for (const auto& server : named) {
      if (std::ranges::count(zone_.nameservers, server) == 0)
        return "delegates " + zone_.name + " to " + listed(named);
      const bool inside = server.ends_with("." + zone_.name);
      const auto addresses = addresses_of(server, inside ? referral : no_glue);
      if (addresses.empty())
        return (inside ? "has no glue for "
                       : "names a server whose address the resolver does not find: ") +
               server;
      for (const auto& address : addresses) {
        if (std::ranges::count(zone_.addresses, Address::parse_ip(address)) > 0) continue;
        return "leads to " + server + " at " + address +
               (inside ? ", which is wrong glue" : ", which is not ours");
      }
    }
    return "";
  }

  const Zone& zone_;
  Address resolver_;
};

}  // namespace

std::vector<DelegationRecord> delegation_records(const Zone& zone) {
  std::vector<DelegationRecord> records;
  for (const auto& server : zone.nameservers) {
    records.push_back({zone.name + ".", "NS", server + "."});
    if (!server.ends_with("." + zone.name)) continue;
    for (const auto& address : zone.addresses)
      records.push_back({server + ".", address.is_v4() ? "A" : "AAAA", address.ip_text()});
  }
  return records;
}

std::string records_text(const std::vector<DelegationRecord>& records) {
  Table table;
  for (const auto& [name, type, value] : records) table.push_back({"", name, "IN", type, value});
  return join(aligned(table), "\n");
}

Diagnosis diagnose_delegation(const Zone& zone, const ControlRoute& route) {
  if (is_test_zone(zone.name) && !route.resolver) return diagnose_with_own_resolver(zone.name);
  return DelegationCheck(zone, route.resolver_address()).run();
}

}  // namespace canary
