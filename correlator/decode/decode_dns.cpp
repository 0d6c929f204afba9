
#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/base/text.hpp"
#include "common/net/ldns.hpp"
#include "correlator/decode/decode.hpp"

namespace canary {
namespace {

constexpr std::size_t header_bytes = 12;
constexpr unsigned client_subnet_option = 8;
constexpr unsigned cookie_option = 10;

std::string type_name(std::uint64_t type) {
  const auto* known = ldns_rr_descript(static_cast<std::uint16_t>(type));
  if (known != nullptr && known->_name != nullptr && known->_type == type) return known->_name;
  return type == LDNS_RR_TYPE_ANY ? "ANY" : "TYPE" + std::to_string(type);
}

void decode_options(std::string_view bytes, SightingDetail& detail) {
  for (ByteReader options(bytes); !options.rest().empty();) {
    const auto code = options.number(2);
    ByteReader value(options.sized(2));
    if (code == cookie_option) detail.set_flag("cookie");
    if (code != client_subnet_option) continue;
    const auto family = value.number(2);
    const auto bits = value.number(1);
    value.take(1);
    if (!value.ok() || (family != 1 && family != 2)) continue;
    std::string address(value.rest());
    address.resize(family == 1 ? 4 : 16);
    // Anyone can write anything here, so it never stands in for the source.
    detail.set_text("claimed_client_subnet",
                    Address(address, 0).ip_text() + "/" + std::to_string(bits));
  }
}

void decode_with_ldns(std::string_view message, SightingDetail& detail) {
  ldns_pkt* parsed = nullptr;
  if (ldns_wire2pkt(&parsed, unsigned_data(message), message.size()) != LDNS_STATUS_OK) {
    detail.set_flag("malformed");
    return;
  }
  const Packet packet(parsed);
  decode_options(bytes_of(ldns_pkt_edns_data(parsed)), detail);
}

}  // namespace

std::string decode_dns(std::string_view message, SightingDetail& detail) {
  // The question by hand, so that a message which breaks off later still shows its name.
  ByteReader reader(message);
  const auto header = reader.take(header_bytes);
  std::string name;
  bool is_valid = reader.ok();
  for (auto label = reader.sized(1); is_valid && !label.empty(); label = reader.sized(1)) {
    is_valid = label.size() < 64 && name.size() < 1024;
    if (is_valid) name += (name.empty() ? "" : ".") + printable_ascii(label);
  }
  const auto type = reader.number(2);
  reader.take(2);
  if (is_valid && reader.ok()) detail.set_text("type", type_name(type));

  // Most queries end here, or with an OPT record that has no options.
  constexpr std::string_view one_question{"\0\1\0\0\0\0\0", 7};
  const bool ordinary = is_valid && reader.ok() && header.substr(4).starts_with(one_question) &&
                        reader.rest().size() == (header.back() == 1 ? 11 : 0) && header.back() <= 1;
  if (!ordinary) decode_with_ldns(message, detail);
  return name;
}

}  // namespace canary
