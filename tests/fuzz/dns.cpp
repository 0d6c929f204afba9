#include "dns-authority/authority.hpp"
#include "dns-authority/header.hpp"
#include "tests/fuzz/decoded.hpp"
#include "tests/unit/support/dns_text.hpp"

void canary::fuzz(std::string_view input) {
  static const Authority authority({{.name = "canary.test",
                                     .addresses = {Address("\1\2\3\4", 0)},
                                     .nameservers = {"ns1.canary.test"},
                                     .records = {"www CNAME other.test."},
                                     .rebind_address = Address("\1\2\3\5", 0)}});
  std::string general;
  authority.answer_any(input, Transport::udp, {}, general);
  require(general.size() <= 1232);
  if (std::string plain; authority.answer_plain(input, plain)) {
    require(dns_text(plain) == dns_text(general));
  }
  if (!general.empty()) truncate_reply(general);
  require_printable_sighting({.kind = RecordKind::dns, .raw = input});
}
