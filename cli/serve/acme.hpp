#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common/base/settings_file.hpp"

namespace canary {

struct CertificateFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::string place;  // in the configuration, for errors
};

// The public certificate that `canary acme renew` gets.
struct Acme {
  std::string email;
  std::string server;
  CertificateFiles issued;  // absent until the first one comes
};

bool is_email_address(const std::string& text);

// Nothing if there is no such table. Throws a SettingError.
std::optional<Acme> read_acme(const Setting& table, const std::filesystem::path& data_directory);

}  // namespace canary
