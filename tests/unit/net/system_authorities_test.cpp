#include "common/net/system_authorities.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include "common/base/files.hpp"

namespace canary {
namespace {

TEST(SystemAuthorities, AreFoundWhereEachDistributionKeepsThem) {
  const std::string debian = "etc/ssl/certs/ca-certificates.crt";
  const std::string extracted = "etc/pki/ca-trust/extracted/pem/";
  const std::string fedora = extracted + "tls-ca-bundle.pem";
  const struct {
    std::string name, present, file, directory, empty_file;
  } cases[] = {
      {"Debian", debian, debian, "etc/ssl/certs"},
      {"Fedora 44", fedora, fedora, ""},
      {"with an empty file in Debian's place", fedora, fedora, "etc/ssl/certs", debian},
      {"SUSE", "etc/ssl/ca-bundle.pem", "etc/ssl/ca-bundle.pem", ""},
      {"LibreSSL", "etc/ssl/cert.pem", "etc/ssl/cert.pem", ""},
      {"hashes alone", extracted + "directory-hash/0123abcd.0", "", extracted + "directory-hash"},
      {"none", "etc/hosts", "", ""},
  };
  const std::filesystem::path root = testing::TempDir() + "authorities-" + std::to_string(getpid());
  const auto under_root = [&](const std::string& name) {
    return name.empty() ? name : (root / name).string();
  };
  const auto make = [&](const std::string& name, std::string_view contents) {
    std::filesystem::create_directories((root / name).parent_path());
    write_file(root / name, contents, Existing::replace);
  };
  for (const auto& row : cases) {
    make(row.present, "certificates");
    if (!row.empty_file.empty()) make(row.empty_file, "");
    const auto found = system_authorities(root);
    std::filesystem::remove_all(root);
    EXPECT_EQ(found.file, under_root(row.file)) << row.name;
    EXPECT_EQ(found.directory, under_root(row.directory)) << row.name;
  }
}

}  // namespace
}  // namespace canary
