// The fast path: nearly every query is one question, perhaps with a bare OPT record, for a name
// that has only the zone's addresses.
#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/text.hpp"
#include "dns-authority/authority.hpp"
#include "dns-authority/query.hpp"
#include "dns-authority/zone_data.hpp"

namespace canary {
namespace {

constexpr std::size_t max_name_bytes = 255;
constexpr std::size_t max_label_bytes = 63;
constexpr unsigned pointer_bits = 0xc000;

struct PlainQuery {
  std::string_view name;
  std::string_view question;  // the name, type and class
  unsigned type = 0;
  bool edns = false;
  bool dnssec_ok = false;
};

std::optional<PlainQuery> read_plain(std::string_view message) {
  if (screen_header(message) != Screening::parse || section_count(message, Section::answer) != 0 ||
      section_count(message, Section::authority) != 0) {
    return std::nullopt;
  }
  const auto body = message.substr(dns_header_bytes);
  ByteReader reader(body);
  for (auto label = reader.sized(1); !label.empty(); label = reader.sized(1)) {
    if (label.size() > max_label_bytes) return std::nullopt;
  }
  PlainQuery query{.name = body.substr(0, body.size() - reader.rest().size())};
  query.question = body.substr(0, query.name.size() + 4);
  query.type = static_cast<unsigned>(reader.number(2));
  if (query.name.size() > max_name_bytes || reader.number(2) != LDNS_RR_CLASS_IN)
    return std::nullopt;

  const auto additional = section_count(message, Section::additional);
  query.edns = additional == 1;
  if (query.edns) {
    if (reader.number(3) != LDNS_RR_TYPE_OPT) return std::nullopt;
    reader.take(3);  // the size on offer, and the extended code
    const auto version = reader.number(1);
    query.dnssec_ok = (reader.number(2) >> 15U) != 0;
    if (version != 0 || reader.number(2) != 0) return std::nullopt;
  }
  if (additional > 1 || !reader.ok() || !reader.rest().empty()) return std::nullopt;
  return query;
}

void put_record_head(std::string& reply, std::size_t owner_offset, unsigned type,
                     std::size_t data_bytes) {
  put_number(reply, pointer_bits | owner_offset, 2);
  put_number(reply, type, 2);
  put_number(reply, LDNS_RR_CLASS_IN, 2);
  put_number(reply, 0, 4);
  put_number(reply, data_bytes, 2);
}

void put_addresses(std::string& reply, const Zone& zone, unsigned type) {
  unsigned count = 0;
  for (const auto& address : zone.addresses) {
    if (type != (address.is_v4() ? LDNS_RR_TYPE_A : LDNS_RR_TYPE_AAAA)) continue;
    put_record_head(reply, dns_header_bytes, type, address.ip_bytes().size());
    reply += address.ip_bytes();
    ++count;
  }
  set_section_count(reply, Section::answer, count);
}

void put_soa(std::string& reply, const ldns_rr* soa, std::size_t apex_offset) {
  const auto fields = ldns_rr_rd_count(soa);
  std::size_t data_bytes = 0;
  for (std::size_t i = 0; i < fields; ++i) data_bytes += ldns_rdf_size(ldns_rr_rdf(soa, i));
  put_record_head(reply, apex_offset, LDNS_RR_TYPE_SOA, data_bytes);
  for (std::size_t i = 0; i < fields; ++i) reply += bytes_of(ldns_rr_rdf(soa, i));
  set_section_count(reply, Section::authority, 1);
}

}  // namespace

bool Authority::answer_plain(std::string_view message, std::string& reply) const {
  const auto query = read_plain(message);
  if (!query || (query->type >= LDNS_RR_TYPE_IXFR && query->type <= LDNS_RR_TYPE_ANY)) return false;
  char lower[max_name_bytes];
  std::ranges::transform(query->name, lower, [](char letter) { return to_lower(letter); });
  const std::string_view name(lower, query->name.size());
  const ZoneData* zone = zone_of(name);
  if (zone == nullptr || !zone->is_plain(name)) return false;

  put_reply_header(reply, message, Rcode::no_error, true);
  reply += query->question;
  set_section_count(reply, Section::question, 1);
  put_addresses(reply, zone->zone(), query->type);
  if (section_count(reply, Section::answer) == 0) {
    put_soa(reply, zone->soa(), dns_header_bytes + name.size() - zone->apex().size());
  }
  if (query->edns) put_opt_record(reply, Rcode::no_error, query->dnssec_ok, {});
  if (reply.size() <= udp_reply_limit(std::nullopt)) return true;
  reply.clear();  // it may need truncating
  return false;
}

}  // namespace canary
