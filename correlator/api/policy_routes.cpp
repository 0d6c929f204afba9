#include <fmt/core.h>

#include "common/base/bytes.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/settings_file.hpp"
#include "common/base/user_text.hpp"
#include "common/model/verdict/waiving.hpp"
#include "correlator/api/call.hpp"
#include "correlator/runs/environments.hpp"

namespace canary {
namespace {

constexpr std::size_t max_policy_bytes = 256 << 10;

Json policy_document(Transaction& transaction, const std::string& environment,
                     std::optional<long long> version) {
  auto policy = transaction.run("find_policy", {environment, version});
  if (policy.is_null()) {
    throw Refusal(404, "'" + environment + "' has no such policy.\nSet one with `canary env set`.");
  }
  policy["text"] = decode_user_text(from_hex(policy.at("bytes").get<std::string>()).value());
  policy.erase("bytes");
  return policy;
}

HttpResponse show(Call& call) {
  call.allow_parameters({"version"});
  auto transaction = call.services.store.begin();
  const auto environment = find_environment(transaction, call.subject);
  return json_response(
      policy_document(transaction, environment.name, call.number_parameter("version", 1)));
}

// Its 64 bytes; none if there is no such parameter.
std::string signature_of(const Call& call) {
  const auto text = call.text_parameter("signature");
  const auto bytes = from_hex(text.value_or(""));
  if (text && (!bytes || bytes->size() != 64))
    throw Refusal(422, "'signature' must be the 64 bytes of an Ed25519 signature, in hexadecimal.");
  return *bytes;
}

// The id of its key. Empty if the server asks for none.
std::string require_signer(const Call& call, const std::string& signature) {
  const auto& signers = call.services.settings.policy_signers;
  if (signers.empty() && signature.empty()) return "";
  if (signers.empty()) {
    throw Refusal(422,
                  "The server has no key to check that signature with.\n"
                  "List the signer's public key in policy.signers, or leave out --signature.");
  }
  if (signature.empty())
    throw Refusal(422,
                  "This server takes only signed policies.\nSign it, and add --signature FILE.");
  for (const auto& signer : signers) {
    if (signer.verifies_plain(call.request.body, signature)) return signer.id();
  }
  throw Refusal(422,
                "The signature does not hold.\nThe policy has changed since it was signed, if only "
                "in its line ends, or the key is not in the server's policy.signers.");
}

Policy policy_in(const Call& call, const std::string& environment) {
  // A failed export must not lift a policy.
  if (trim(call.text()).empty()) {
    throw Refusal(422, "The policy is empty.\nTo have no rules, give a file with a comment alone.");
  }
  Policy policy;
  try {
    policy = parse_policy(call.request.body, call.text_parameter("file").value_or("policy"));
  } catch (const SettingError& error) {
    throw Refusal(422, error.what());
  }
  if (!policy.environment.empty() && policy.environment != environment) {
    throw Refusal(422, fmt::format("The policy is for the environment '{}', and not for '{}'.\n"
                                   "Set it there, or mend its `environment`.",
                                   policy.environment, environment));
  }
  return policy;
}

// Or a signature could be used again: in another environment, or to bring back an old waiver.
void require_fresh(Transaction& transaction, const Policy& policy, const std::string& environment) {
  const auto last = transaction.run("last_serial", {environment}).get<std::int64_t>();
  if (policy.environment.empty() || policy.terms.serial == 0) {
    throw Refusal(
        422, fmt::format("A signed policy must name its environment and its serial.\n"
                         "Begin it with environment = \"{}\" and serial = {}, and sign it again.",
                         environment, last + 1));
  }
  if (policy.terms.serial <= last) {
    throw Refusal(409, fmt::format("The policy's serial is {}, and '{}' has had {} already.\n"
                                   "Give it a higher one, and sign it again.",
                                   policy.terms.serial, environment, last));
  }
}

HttpResponse set(Call& call) {
  call.allow_parameters({"file", "signature"});
  const auto& bytes = call.request.body;
  if (bytes.size() > max_policy_bytes) throw Refusal(413, "A policy may have at most 256 KiB.");
  auto transaction = call.services.store.begin();
  const auto name = find_environment(transaction, call.subject).name;
  auto policy = policy_in(call, name);
  const auto signature = signature_of(call);
  const auto signer = require_signer(call, signature);

  transaction.run("lock_environment", {name});
  const auto latest = transaction.run("find_policy", {name, std::nullopt});
  const bool changed = latest.is_null() || latest.at("sha256") != policy.terms.sha256 ||
                       (!signer.empty() && latest.at("signer") != signer);
  if (changed) {
    if (!signer.empty()) require_fresh(transaction, policy, name);
    transaction.run("add_policy", {name, to_hex(bytes), policy.terms.sha256, policy.every, signer,
                                   to_hex(signature), policy.terms.serial});
  }
  auto document = policy_document(transaction, name, std::nullopt);
  mark_expired(policy.terms, transaction.run("present_time").get<Time>());
  transaction.commit();
  document["changed"] = changed;
  document["warnings"] = warnings_about(policy.terms);
  return json_response(document);
}

}  // namespace

Routes policy_routes() {
  return {{"GET", "/v1/environments/*/policy", {Role::read}, show},
          {"PUT", "/v1/environments/*/policy", {}, set}};
}

}  // namespace canary
