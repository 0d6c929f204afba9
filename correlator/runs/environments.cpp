#include "correlator/runs/environments.hpp"

#include "common/base/bytes.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/settings_file.hpp"
#include "common/base/text.hpp"
#include "common/model/verdict/waiving.hpp"
#include "correlator/refusal.hpp"

namespace canary {

Environment find_environment(Transaction& transaction, const std::string& name) {
  const auto shown = printable(name, 80);
  const auto row = transaction.run("find_environment", {shown});
  if (row.is_null()) {
    throw Refusal(404, "There is no environment '" + shown + "'.\nAdd it with `canary env add " +
                           shown + "`, or see `canary env list`.");
  }
  return {row.at("id"), name, row.at("standing"), row.at("is_archived")};
}

Environment find_live_environment(Transaction& transaction, const std::string& name) {
  auto environment = find_environment(transaction, name);
  if (environment.is_archived) {
    throw Refusal(409, "The environment '" + name +
                           "' is archived.\nBring it back with `canary env restore " + name + "`.");
  }
  return environment;
}

Policy current_policy(Transaction& transaction, const Environment& environment) {
  const auto row = transaction.run("find_policy", {environment.name, std::nullopt});
  if (row.is_null()) return {};
  try {
    auto policy = parse_stored_policy(from_hex(row.at("bytes").get<std::string>()).value());
    policy.terms.version = row.at("version");
    read_field(row, "signer", policy.terms.signer);
    if (!policy.terms.waivers.empty())
      mark_expired(policy.terms, transaction.run("present_time").get<Time>());
    return policy;
  } catch (const SettingError& error) {
    throw Refusal(409, "The policy of '" + environment.name +
                           "' cannot be read: " + std::string(split(error.what(), '\n').front()) +
                           "\nA later release may have stored it. Upgrade this correlator, or set "
                           "the policy again with `canary env set`.");
  }
}

}  // namespace canary
