#include "correlator/runs/environments.hpp"

#include <nlohmann/json.hpp>

#include "correlator/refusal.hpp"
#include "evidence/bytes.hpp"
#include "evidence/text.hpp"

namespace canary {

Environment find_environment(Transaction& transaction, const std::string& name) {
  const auto shown = printable(name, 80);
  const auto row = transaction.run("find_environment", {shown});
  if (row.is_null()) {
    throw Refusal(404, "There is no environment '" + shown + "'.\nAdd it with `canary env add " +
                           shown + "`, or see `canary env list`.");
  }
  return {row.at("id"), name, row.at("standing")};
}

Policy current_policy(Transaction& transaction, const Environment& environment) {
  const auto row = transaction.run("find_policy", {environment.name, std::nullopt});
  if (row.is_null()) return {};
  auto policy =
      parse_policy(from_hex(row.at("bytes").get<std::string>()).value(), "the stored policy");
  policy.terms.version = row.at("version");
  return policy;
}

}  // namespace canary
