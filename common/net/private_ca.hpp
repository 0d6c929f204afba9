#pragma once

#include <span>
#include <string>

// Makes the private certificate authority, and the certificates that a listener uses when it is
// given none. It returns PEM text and writes no file. Safe on any thread.
namespace canary {

struct PemPair {
  std::string certificate;
  std::string key;
};

// A self-signed P-256 authority, good for twenty years.
PemPair make_authority();

// A certificate for each zone and `*.zone`, and for each address. Throws if `authority` is damaged.
PemPair issue_wildcard(const PemPair& authority, std::span<const std::string> zones,
                       std::span<const std::string> addresses);

}  // namespace canary
