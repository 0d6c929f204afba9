#pragma once

#include "cli/serve/config.hpp"
#include "common/base/worker.hpp"
#include "common/net/tls.hpp"

// The server's TLS certificates: loading or making them at the start, and reloading them when they
// are renewed. For the main thread; a reloader has a thread of its own.
namespace canary {

// Each is the configured certificate, or else a fresh wildcard from the data directory's private
// authority, which is made at the first start and then kept. They throw with a remedy.
TlsIdentity sink_identity(const Config& config);
TlsIdentity api_identity(const Config& config);

// Starts using a renewed certificate within a second. A pair that cannot be used, or has expired,
// is refused with a line in the log, and the one in use stays.
class CertificateReloader {
 public:
  CertificateReloader(CertificateFiles files, TlsIdentity in_use, bool for_sink);

 private:
  void reload();

  CertificateFiles files_;
  TlsIdentity in_use_;
  bool for_sink_;
  std::string contents_;
  Worker worker_;
};

}  // namespace canary
