#include "cli/serve/signing_keys.hpp"

#include "common/base/files.hpp"
#include "common/base/settings_file.hpp"
#include "common/base/user_text.hpp"

namespace canary {

void load_signing_keys(Config& config) {
  const auto load = [](const std::string& location, const std::filesystem::path& file,
                       const auto& parse, const std::string& kind) {
    std::string cause = file.string() + " is not an Ed25519 " + kind + " key in PEM";
    try {
      if (auto key = parse(read_user_text(file))) return *key;
    } catch (const FileTooLarge& error) {
      throw SettingError(location + ": " + error.what());
    } catch (const std::system_error& error) {
      cause = error.what();
    }
    throw SettingError(location + ": " + cause + ".\nRestore the file; " +
                       (kind == "public"
                            ? "`openssl pkey -in KEY -pubout` prints a private key's public one."
                            : "`openssl genpkey -algorithm ed25519` makes a new key."));
  };
  auto file = config.signing_key;
  if (file.empty()) {
    file = config.data_directory / "signing.key";
    if (!std::filesystem::exists(file))
      replace_file(file, SigningKey::generate_pem(), Readers::owner);
  }
  auto& settings = config.correlator;
  settings.signing_key =
      load(config.signing_location, file, SigningKey::from_private_pem, "private");
  settings.trusted_keys.push_back(*settings.signing_key);
  for (const auto& other : config.trusted_keys) {
    settings.trusted_keys.push_back(
        load(config.signing_location, other, PublicKey::from_pem, "public"));
  }
  for (const auto& signer : config.policy_signers) {
    settings.policy_signers.push_back(
        load(config.signers_location, signer, PublicKey::from_pem, "public"));
  }
  replace_file(config.data_directory / "signing.pub", settings.signing_key->pem(),
               Readers::everyone);
}

}  // namespace canary
