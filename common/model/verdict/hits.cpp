#include "common/model/verdict/hits.hpp"

#include <algorithm>

#include "common/base/address.hpp"
#include "common/evidence/token.hpp"

namespace canary {

std::vector<TokenFields> valid_tokens(const Record& record, TokenKey& key) {
  std::vector<TokenFields> valid;
  for (const auto bytes : {record.raw, record.unwrapped}) {
    for (const auto& token : find_tokens(bytes)) {
      const auto fields = key.decode(token);
      if (fields && std::ranges::count(valid, *fields) == 0) valid.push_back(*fields);
    }
  }
  return valid;
}

bool is_swept_port(const Record& record, const CheckKind& kind) {
  const auto protocol = sweep_protocol_of(record);
  return protocol < SweepProtocol::echo &&
         kind.sweeps == (protocol == SweepProtocol::udp ? Transport::udp : Transport::tcp);
}

void add_sighting(Hit& hit, std::uint16_t number, const Record& record, const CheckKind& kind) {
  constexpr std::size_t max_suffixes = 64;
  if (hit.count == 0)
    hit = {number, depth_of(record.kind), 0, record.time, Address(record.source).ip_text()};
  ++hit.count;
  if (is_swept_port(record, kind)) hit.ports.add(Address(record.destination).port());
  const auto suffix = kind.uses_suffixes ? TokenSuffix::find(record.raw) : std::nullopt;
  if (suffix && hit.suffixes.size() < max_suffixes &&
      std::ranges::count(hit.suffixes, suffix->text()) == 0)
    hit.suffixes.push_back(suffix->text());
}

}  // namespace canary
