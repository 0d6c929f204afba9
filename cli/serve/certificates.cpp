#include "cli/serve/certificates.hpp"

#include "common/base/files.hpp"
#include "common/base/log.hpp"
#include "common/base/url.hpp"
#include "common/net/private_ca.hpp"

namespace canary {
namespace {

TlsIdentity load_identity(const CertificateFiles& files) {
  try {
    return {files.certificate, files.key};
  } catch (const FileTooLarge& error) {
    throw SettingError(files.location + ": " + error.what());
  } catch (const std::runtime_error& error) {
    throw SettingError(files.location + ": " + error.what() +
                       ".\nName a PEM certificate chain and its own key, with no passphrase.");
  }
}

TlsIdentity private_identity(const Config& config, const std::vector<std::string>& names,
                             std::vector<std::string> addresses, const char* file) {
  const auto certificate = config.data_directory / "ca.pem";
  const auto key = config.data_directory / "ca.key";
  if (!std::filesystem::exists(certificate)) {
    const auto made = make_authority();
    replace_file(key, made.key, Readers::owner);
    replace_file(certificate, made.certificate, Readers::everyone);
  }
  for (const auto& zone : config.listener.zones) {
    for (const auto& address : zone.addresses) addresses.push_back(address.ip_text());
  }
  PemPair wildcard;
  try {
    wildcard = issue_wildcard({read_file(certificate), read_file(key)}, names, addresses);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot use " + certificate.string() + " and ca.key: " + error.what() +
                             ".\nRestore both, or remove both to have new ones made.");
  }
  const auto both = config.data_directory / file;
  replace_file(both, wildcard.certificate + wildcard.key, Readers::owner);
  return {both, both};
}

}  // namespace

TlsIdentity sink_identity(const Config& config) {
  return config.sink_tls ? load_identity(*config.sink_tls)
                         : private_identity(config, config.listener.sink.zones, {}, "wildcard.pem");
}

TlsIdentity api_identity(const Config& config) {
  if (config.api_files) return load_identity(*config.api_files);
  auto names = config.listener.sink.zones;
  std::vector<std::string> addresses{"127.0.0.1", "::1"};
  if (const auto origin = origin_of(config.correlator.alerts.dashboard_url))
    (Address::parse_ip(origin->host) ? addresses : names).push_back(origin->host);
  auto identity = private_identity(config, names, addresses, "private-api.pem");
  // Commands on this machine dial an address, and keep trusting ca.pem.
  identity.keep_for_nameless_clients();
  return identity;
}

CertificateReloader::CertificateReloader(CertificateFiles files, TlsIdentity in_use, bool for_sink)
    : files_(std::move(files)), in_use_(std::move(in_use)), for_sink_(for_sink) {
  worker_.start("certificate", [this] {
    try {
      reload();
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(std::string(error.what()) + "; the one in use stays");
    }
    return 1s;
  });
}

void CertificateReloader::reload() {
  if (contents_.empty() && !std::filesystem::exists(files_.certificate)) return;  // not yet issued
  auto contents = read_file(files_.certificate) + read_file(files_.key);
  if (contents == contents_) return;
  TlsIdentity renewed(files_.certificate, files_.key);
  const Time expiry(renewed.expiry());
  if (expiry < wall_clock()) throw std::runtime_error(files_.certificate.string() + " has expired");
  if (for_sink_) renewed.accept_any_client();
  in_use_.replace(renewed);
  contents_ = std::move(contents);
  log_info("using the certificate {}, which expires at {}", files_.certificate.string(),
           format_time(expiry));
}

}  // namespace canary
