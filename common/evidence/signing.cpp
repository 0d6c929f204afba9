#include "common/evidence/signing.hpp"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <stdexcept>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Context = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL could not use an Ed25519 key");
}

std::string encoding_of(std::string_view type, std::string_view payload) {
  std::string message = "DSSEv1";
  for (const auto part : {type, payload}) {
    message.append(" ").append(std::to_string(part.size())).append(" ").append(part);
  }
  return message;
}

// The caller owns the key. Null unless it is an Ed25519 one.
EVP_PKEY* read_key(std::string_view pem, decltype(&PEM_read_bio_PUBKEY) read) {
  const Bio bio(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const auto no_prompt = [](char*, int, int, void*) { return 0; };
  std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      read(bio.get(), nullptr, no_prompt, nullptr), EVP_PKEY_free);
  ERR_clear_error();
  return key && EVP_PKEY_get_id(key.get()) == EVP_PKEY_ED25519 ? key.release() : nullptr;
}

std::string text_in(const Bio& bio) {
  char* data = nullptr;
  const auto size = BIO_get_mem_data(bio.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

}  // namespace

PublicKey::PublicKey(EVP_PKEY* owned) : key_(owned, EVP_PKEY_free) {}

std::optional<PublicKey> PublicKey::from_pem(std::string_view pem) {
  const PublicKey read(read_key(pem, PEM_read_bio_PUBKEY));
  return read.key() != nullptr ? std::optional(read) : std::nullopt;
}

std::string PublicKey::pem() const {
  const Bio bio(BIO_new(BIO_s_mem()), BIO_free);
  require(bio && PEM_write_bio_PUBKEY(bio.get(), key()) == 1);
  return text_in(bio);
}

std::string PublicKey::id() const {
  unsigned char bytes[32];
  std::size_t size = sizeof bytes;
  require(EVP_PKEY_get_raw_public_key(key(), bytes, &size) == 1);
  return to_hex(sha256({reinterpret_cast<const char*>(bytes), size}).substr(0, 8));
}

bool PublicKey::verifies(std::string_view type, std::string_view payload,
                         std::string_view signature) const {
  return verifies_plain(encoding_of(type, payload), signature);
}

bool PublicKey::verifies_plain(std::string_view message, std::string_view signature) const {
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  require(context && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key()) == 1);
  const int result = EVP_DigestVerify(context.get(), unsigned_data(signature), signature.size(),
                                      unsigned_data(message), message.size());
  ERR_clear_error();
  return result == 1;
}

std::string SigningKey::generate_pem() {
  const SigningKey made(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  const Bio bio(BIO_new(BIO_s_mem()), BIO_free);
  require(bio && made.key() != nullptr &&
          PEM_write_bio_PrivateKey(bio.get(), made.key(), nullptr, nullptr, 0, nullptr, nullptr) ==
              1);
  return text_in(bio);
}

std::optional<SigningKey> SigningKey::from_private_pem(std::string_view pem) {
  const SigningKey read(read_key(pem, PEM_read_bio_PrivateKey));
  return read.key() != nullptr ? std::optional(read) : std::nullopt;
}

std::string SigningKey::sign(std::string_view type, std::string_view payload) const {
  const auto message = encoding_of(type, payload);
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(64, '\0');
  auto size = signature.size();
  require(context && EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key()) == 1 &&
          EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                         unsigned_data(message), message.size()) == 1);
  return signature;
}

void Envelope::Signature::fields(JsonFields& json) { CANARY_MEMBERS(json, keyid, sig); }

void Envelope::fields(JsonFields& json) {
  json("payloadType", payload_type);
  json.required("payload", payload);
  json("signatures", signatures);
}

Envelope sign_envelope(const SigningKey& key, std::string_view type, std::string_view payload) {
  // Verifiers ignore a signature whose `keyid` is not their own name for the key, and they do not
  // agree on that name. An empty one is tried with every key.
  return {std::string(type), to_base64(payload), {{"", to_base64(key.sign(type, payload))}}};
}

std::optional<std::string> open_envelope(const Envelope& envelope, const PublicKey& key,
                                         std::string_view type) {
  auto payload = from_base64(envelope.payload);
  if (!payload || envelope.payload_type != type) return std::nullopt;
  for (const auto& entry : envelope.signatures) {
    const auto signature = from_base64(entry.sig);
    if (signature && key.verifies(type, *payload, *signature)) return payload;
  }
  return std::nullopt;
}

}  // namespace canary
