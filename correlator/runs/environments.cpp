#include "correlator/runs/environments.hpp"

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/settings_file.hpp"
#include "common/base/text.hpp"
#include "common/model/plan/unsigned_policy.hpp"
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

SignatureFault signature_fault_of(const StoredPolicy& stored, PolicySigners signers) try {
  const auto& row = stored.document;
  if (signers.empty()) return SignatureFault::none;
  if (!row.signer || !row.signature) return SignatureFault::missing;
  const auto signer = std::ranges::find(signers, *row.signer, &PublicKey::id);
  if (signer == signers.end()) return SignatureFault::unlisted_signer;
  const auto bytes = stored.bytes();
  if (!signer->verifies_plain(bytes, from_base64(*row.signature).value_or("")))
    return SignatureFault::invalid;
  // A good signature may have been copied from another environment, or from an earlier version.
  const auto policy = parse_stored_policy(bytes);
  return policy.environment == row.environment && policy.rules.serial > stored.earlier_serial
             ? SignatureFault::none
             : SignatureFault::invalid;
} catch (const SettingError&) {
  return SignatureFault::invalid;
}

std::optional<std::string> policy_warning(Transaction& transaction, const std::string& environment,
                                          PolicySigners signers) {
  const auto stored = signers.empty() ? std::nullopt : find_policy(transaction, environment);
  if (!stored) return std::nullopt;
  return signature_warning(signature_fault_of(*stored, signers), environment);
}

Policy current_policy(Transaction& transaction, const Environment& environment,
                      PolicySigners signers) {
  const auto stored = find_policy(transaction, environment.name);
  if (!stored) return {};
  try {
    auto policy = parse_stored_policy(stored->bytes());
    policy.rules.version = stored->document.version;
    if (stored->document.signer) policy.rules.signer = *stored->document.signer;
    if (const auto fault = signature_fault_of(*stored, signers); fault != SignatureFault::none)
      policy.rules = without_excuses(std::move(policy.rules), fault, random_number(8));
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
