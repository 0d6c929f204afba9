#include "common/net/system_authorities.hpp"

#include <unistd.h>

#include <span>

namespace canary {
namespace {

constexpr const char* authority_files[] = {
    "etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Alpine, Arch, NixOS
    "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, RHEL, Amazon Linux
    "etc/pki/tls/certs/ca-bundle.crt",                   // RHEL 6, Photon OS
    "etc/ssl/ca-bundle.pem",                             // SUSE
    "etc/ssl/certs/ca-bundle.crt",                       // images that Nix builds
    "etc/pki/tls/cacert.pem",                            // OpenELEC
    "etc/ssl/cert.pem",                                  // OpenSSL's and LibreSSL's own default
};

constexpr const char* authority_directories[] = {
    "etc/pki/ca-trust/extracted/pem/directory-hash",
    "etc/ssl/certs",
    "etc/pki/tls/certs",
};

std::string first_with_contents(const std::filesystem::path& root,
                                std::span<const char* const> names) {
  for (const auto* name : names) {
    const auto path = root / name;
    std::error_code ignored;
    if (access(path.c_str(), R_OK) == 0 && !std::filesystem::is_empty(path, ignored)) return path;
  }
  return "";
}

}  // namespace

SystemAuthorities system_authorities(const std::filesystem::path& root) {
  return {first_with_contents(root, authority_files),
          first_with_contents(root, authority_directories)};
}

}  // namespace canary
