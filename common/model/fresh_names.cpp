#include "common/model/checks/check.hpp"

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "common/evidence/token_key.hpp"

namespace canary {

Check with_new_tokens(const Check& check, const TokenOf& known, const TokenOf& fresh) {
  auto text = dump_json(check);
  for (const std::uint16_t number : {check.number, std::uint16_t(check.number | second_hop)}) {
    const auto before = known(number);
    const auto after = fresh(number);
    text = replaced(replaced(text, before, after), fold_token(before), fold_token(after));
  }
  return Json::parse(text).get<Check>();
}

}  // namespace canary
