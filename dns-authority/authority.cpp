#include "dns-authority/authority.hpp"

#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "dns-authority/query.hpp"
#include "dns-authority/zone_data.hpp"

namespace canary {
namespace {

constexpr std::size_t client_cookie_bytes = 8;
constexpr std::size_t server_cookie_bytes = 16;
constexpr std::size_t max_tcp_reply_bytes = 65535;

Rcode rcode_for(const Query& query, const ZoneData* zone) {
  if (query.malformed) return Rcode::format_error;
  if (query.edns && query.edns->version != 0) return Rcode::bad_version;
  const auto type = ldns_rr_get_type(query.question.get());
  const bool ours = zone != nullptr && ldns_rr_get_class(query.question.get()) == LDNS_RR_CLASS_IN;
  return ours && type != LDNS_RR_TYPE_AXFR && type != LDNS_RR_TYPE_IXFR ? Rcode::no_error
                                                                        : Rcode::refused;
}

void add_answer(ldns_pkt* packet, const ldns_rr* question, const ZoneData& zone) {
  const ldns_rdf* name = ldns_rr_owner(question);
  auto records = zone.look_up(to_lower(bytes_of(name)), ldns_rr_get_type(question));
  if (records.empty()) ldns_pkt_push_rr(packet, LDNS_SECTION_AUTHORITY, ldns_rr_clone(zone.soa()));
  for (auto& record : records) {
    const Field placeholder(ldns_rr_owner(record.get()));
    ldns_rr_set_owner(record.get(), ldns_rdf_clone(name));
    ldns_pkt_push_rr(packet, LDNS_SECTION_ANSWER, record.release());
  }
}

// Writes the counts and sections behind the id and flags that `reply` already has.
void put_sections(std::string& reply, const ldns_rr* question, const ZoneData* zone) {
  const Packet packet(ldns_pkt_new());
  ldns_pkt_push_rr(packet.get(), LDNS_SECTION_QUESTION, ldns_rr_clone(question));
  if (zone != nullptr) add_answer(packet.get(), question, *zone);
  std::uint8_t* wire = nullptr;
  std::size_t size = 0;
  if (ldns_pkt2wire(&wire, packet.get(), &size) != LDNS_STATUS_OK) return;
  const std::unique_ptr<std::uint8_t, LdnsFree> owned(wire);
  reply.replace(4, std::string::npos, reinterpret_cast<const char*>(wire) + 4, size - 4);
}

}  // namespace

Authority::Authority(const std::vector<Zone>& zones) : cookie_secret_(random_bytes(32)) {
  for (const auto& zone : zones) zones_.push_back(std::make_unique<ZoneData>(zone));
}

Authority::~Authority() = default;

const ZoneData* Authority::zone_of(std::string_view name) const {
  // Label by label, so that the innermost of nested zones answers.
  for (; name.size() > 1; name.remove_prefix(1 + static_cast<std::uint8_t>(name.front()))) {
    for (const auto& zone : zones_) {
      if (zone->apex() == name) return zone.get();
    }
  }
  return nullptr;
}

bool Authority::answer(std::string_view message, Transport transport, const Address& source,
                       std::string& reply) const {
  return !answer_plain(message, reply) && answer_any(message, transport, source, reply);
}

bool Authority::answer_any(std::string_view message, Transport transport, const Address& source,
                           std::string& reply) const {
  if (const auto decision = screen_header(message); decision != Screening::parse) {
    if (decision == Screening::ignore) return false;
    const bool unknown = decision == Screening::not_implemented;
    put_reply_header(reply, message, unknown ? Rcode::not_implemented : Rcode::format_error, false);
    return false;
  }
  const auto query = parse_query(message);
  const ZoneData* zone =
      query.malformed ? nullptr : zone_of(to_lower(bytes_of(ldns_rr_owner(query.question.get()))));
  const auto rcode = rcode_for(query, zone);
  const bool answering = rcode == Rcode::no_error;
  put_reply_header(reply, message, rcode, answering);
  if (query.question) put_sections(reply, query.question.get(), answering ? zone : nullptr);

  std::string cookie;
  if (query.edns && query.edns->cookie) {
    cookie = query.edns->cookie->substr(0, client_cookie_bytes);
    cookie += sha256(cookie_secret_ + cookie + std::string(source.ip_bytes()))
                  .substr(0, server_cookie_bytes);
  }
  const auto finish = [&] {
    if (query.edns) put_opt_record(reply, rcode, query.edns->dnssec_ok, cookie);
  };
  finish();
  const auto offered = query.edns ? std::optional(query.edns->payload_bytes) : std::nullopt;
  if (reply.size() >
      (transport == Transport::udp ? udp_reply_limit(offered) : max_tcp_reply_bytes)) {
    truncate_reply(reply);
    finish();
  }
  return query.edns && query.edns->cookie == cookie;
}

void Authority::set_challenges(const std::vector<Challenge>& challenges) {
  for (const auto& zone : zones_) zone->set_challenges(challenges);
}

}  // namespace canary
