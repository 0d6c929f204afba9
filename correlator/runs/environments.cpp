#include "correlator/runs/environments.hpp"

#include "common/base/bytes.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/settings_file.hpp"
#include "common/base/text.hpp"
#include "common/model/policy/policy_file.hpp"
#include "correlator/refusal.hpp"

namespace canary {

Environment find_environment(Transaction& transaction, const std::string& name) {
  const auto shown = printable(name, 80);
  const auto row = transaction.find<Environment>("find_environment", {shown});
  if (!row) {
    throw Refusal(404, "There is no environment '" + shown + "'.\nAdd it with `canary env add " +
                           shown + "`, or see `canary env list`.");
  }
  return *row;
}

Environment find_live_environment(Transaction& transaction, const std::string& name) {
  auto environment = find_environment(transaction, name);
  if (environment.is_archived) {
    throw Refusal(409, "The environment '" + name +
                           "' is archived.\nBring it back with `canary env restore " + name + "`.");
  }
  return environment;
}

std::string StoredPolicy::bytes() const { return from_hex(hex_bytes).value(); }

std::optional<StoredPolicy> find_policy(Transaction& transaction, const std::string& environment,
                                        std::optional<long long> version) {
  return transaction.find<StoredPolicy>("find_policy", {environment, version});
}

Policy current_policy(Transaction& transaction, const Environment& environment,
                      PolicySigners /*signers*/) {
  const auto stored = find_policy(transaction, environment.name);
  if (!stored) return {};
  try {
    auto policy = parse_stored_policy(stored->bytes());
    policy.rules.version = stored->document.version;
    if (stored->document.signer) policy.rules.signer = *stored->document.signer;
    if (!policy.rules.waivers.empty())
      mark_expired(policy.rules, transaction.get<Time>("present_time"));
    return policy;
  } catch (const SettingError& error) {
    throw Refusal(409, "The policy of '" + environment.name +
                           "' cannot be read: " + std::string(split(error.what(), '\n').front()) +
                           "\nA later release may have stored it. Upgrade this correlator, or set "
                           "the policy again with `canary env set`.");
  }
}

}  // namespace canary
