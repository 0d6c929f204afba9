#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "common/api/environments.hpp"
#include "common/evidence/signing.hpp"
#include "common/model/policy/policy.hpp"
#include "correlator/store/database.hpp"

// Loads environments and their policies. It runs on the transaction's thread.
namespace canary {

struct Environment {
  std::uint64_t id = 0;
  std::string name;
  std::uint64_t standing = 0;
  bool is_archived = false;

  void fields(JsonFields& json) {
    json.required("id", id);
    json.required("standing", standing);
    CANARY_MEMBERS(json, name, is_archived);
  }
};

// The keys of policy.signers. With none, a policy needs no signature.
using PolicySigners = std::span<const PublicKey>;

struct StoredPolicy {
  api::PolicyVersion document;  // without its `text`
  std::string hex_bytes;
  std::int64_t earlier_serial = 0;  // the highest among the signed versions before it

  // The file exactly as it was given.
  [[nodiscard]] std::string bytes() const;
  void fields(JsonFields& json) {
    document.fields(json);
    json.required("bytes", hex_bytes);
    json("earlier_serial", earlier_serial);
  }
};

// Throws a Refusal if there is none.
Environment find_environment(Transaction& transaction, const std::string& name);

// Throws a Refusal if there is none, or if it is archived.
Environment find_live_environment(Transaction& transaction, const std::string& name);

// With no `version`, the latest.
std::optional<StoredPolicy> find_policy(Transaction& transaction, const std::string& environment,
                                        std::optional<long long> version = std::nullopt);

// Checks the stored signature anew, since both the signers and the row may have changed.
SignatureFault signature_fault_of(const StoredPolicy& stored, PolicySigners signers);

// Why the environment's latest policy excuses nothing, if it is not validly signed.
std::optional<std::string> policy_warning(Transaction& transaction, const std::string& environment,
                                          PolicySigners signers);

// Its latest version, with the waivers that have expired marked, and without its excuses if it is
// not validly signed; an empty one if it has none.
// Throws a Refusal if it cannot be read.
Policy current_policy(Transaction& transaction, const Environment& environment,
                      PolicySigners signers);

}  // namespace canary
