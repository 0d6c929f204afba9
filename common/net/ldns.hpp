#pragma once

// Without this first, ldns defines its own `bool` and `true`.
#include <stdbool.h>  // NOLINT(modernize-deprecated-headers)
// The formatter must not sort these two.
#include <ldns/ldns.h>

#include <memory>
#include <string_view>

// Smart pointers that free what ldns allocates. An object is for one thread at a time, unless it is
// only read.
namespace canary {

struct LdnsFree {
  void operator()(ldns_rr* record) const { ldns_rr_free(record); }
  void operator()(ldns_rdf* field) const { ldns_rdf_deep_free(field); }
  void operator()(ldns_pkt* packet) const { ldns_pkt_free(packet); }
  void operator()(std::uint8_t* bytes) const { std::free(bytes); }
};
using ResourceRecord = std::unique_ptr<ldns_rr, LdnsFree>;
using Field = std::unique_ptr<ldns_rdf, LdnsFree>;
using Packet = std::unique_ptr<ldns_pkt, LdnsFree>;

inline std::string_view bytes_of(const ldns_rdf* field) {
  if (field == nullptr) return {};
  return {reinterpret_cast<const char*>(ldns_rdf_data(field)), ldns_rdf_size(field)};
}

}  // namespace canary
