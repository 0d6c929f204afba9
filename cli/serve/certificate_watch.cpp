#include "cli/serve/certificate_watch.hpp"

#include <spdlog/spdlog.h>

#include "common/base/files.hpp"

namespace canary {

CertificateWatch::CertificateWatch(CertificateFiles files, TlsIdentity in_use, bool for_sink)
    : files_(std::move(files)), in_use_(std::move(in_use)), for_sink_(for_sink) {
  worker_.start("certificate", [this] {
    try {
      look();
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(std::string(error.what()) + "; the one in use stays");
    }
    return 1s;
  });
}

void CertificateWatch::look() {
  if (contents_.empty() && !std::filesystem::exists(files_.certificate)) return;  // not yet issued
  auto contents = read_file(files_.certificate) + read_file(files_.key);
  if (contents == contents_) return;
  TlsIdentity renewed(files_.certificate, files_.key);
  const Time expiry(renewed.expiry());
  if (expiry < wall_clock()) throw std::runtime_error(files_.certificate.string() + " has expired");
  if (for_sink_) renewed.accept_any_client();
  in_use_.replace(renewed);
  contents_ = std::move(contents);
  spdlog::info("using the certificate {}, which expires at {}", files_.certificate.string(),
               format_time(expiry));
}

}  // namespace canary
