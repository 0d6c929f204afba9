#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/json.hpp"

struct evp_pkey_st;

// Ed25519 keys and DSSE envelopes. What we sign is always DSSE's encoding of a type and a payload,
// so that a signature over one kind of thing is not valid for another. Keys are constant, so any
// thread may use them.
namespace canary {

class PublicKey {
 public:
  // Nothing unless it is an Ed25519 public key.
  static std::optional<PublicKey> from_pem(std::string_view pem);

  [[nodiscard]] std::string pem() const;
  // The first 16 hexadecimal digits of the SHA-256 of its 32 bytes.
  [[nodiscard]] std::string id() const;
  [[nodiscard]] bool verifies(std::string_view type, std::string_view payload,
                              std::string_view signature) const;
  // For a message that a user signed directly, without DSSE, with a key of their own.
  [[nodiscard]] bool verifies_plain(std::string_view message, std::string_view signature) const;

 protected:
  explicit PublicKey(evp_pkey_st* owned);
  [[nodiscard]] evp_pkey_st* key() const { return key_.get(); }

 private:
  std::shared_ptr<evp_pkey_st> key_;
};

class SigningKey : public PublicKey {
 public:
  static std::string generate_pem();
  // Nothing unless it is an Ed25519 private key with no passphrase.
  static std::optional<SigningKey> from_private_pem(std::string_view pem);

  [[nodiscard]] std::string sign(std::string_view type, std::string_view payload) const;

 private:
  using PublicKey::PublicKey;
};

// A DSSE envelope.
struct Envelope {
  struct Signature {
    std::string keyid;
    std::string sig;  // base64

    void fields(JsonFields& json);
  };

  std::string payload_type;
  std::string payload;  // base64
  std::vector<Signature> signatures;

  void fields(JsonFields& json);
};

Envelope sign_envelope(const SigningKey& key, std::string_view type, std::string_view payload);
// Its payload; nothing unless it has that type and one of its signatures is the key's.
std::optional<std::string> open_envelope(const Envelope& envelope, const PublicKey& key,
                                         std::string_view type);

}  // namespace canary
