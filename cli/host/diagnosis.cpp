#include "cli/host/diagnosis.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "cli/host/delegation.hpp"
#include "cli/serve/config_tables.hpp"
#include "cli/serve/server.hpp"
#include "correlator/store/postgres_process.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t min_free_bytes = 256 << 20;

Diagnosis diagnose_config_file(const Config& config) {
  if (!config.file.empty()) return {"config", Health::ok, "read from " + config.file.string()};
  return {
      "config", Health::warning,
      "none was found, so what follows is about the defaults: " + config.listener.zones.at(0).name +
          " on loopback",
      "Name yours with --config, run this as a user who may read /etc/canary/canary.toml, or\n"
      "write one with `canary init`. For a server elsewhere, set CANARY_URL and CANARY_API_KEY."};
}

bool is_running(const Config& config) {
  const Descriptor lock(open((config.data_directory / "lock").c_str(), O_RDONLY | O_CLOEXEC));
  return lock ? flock(lock.get(), LOCK_SH | LOCK_NB) != 0 : errno == EACCES;
}

Diagnosis diagnose_ports(const Config& config) {
  if (is_running(config)) return {"ports", Health::ok, "the server is running, and so has them"};
  try {
    auto named_ports = config.listener;
    named_ports.everything.clear();  // that needs capabilities which only the server has
    if (config.is_listener) const Ports bound(named_ports);
    for (const auto& address : config.api) listen_tcp(address);
  } catch (const BindError& error) {
    return {"ports", Health::failed, error.what(), remedy_for(error)};
  }
  return {"ports", Health::failed, "they are free, and the server is not running",
          "Start it: systemctl start canary, or canary serve."};
}

Diagnosis validate_zone(const Zone& zone) {
  if (is_valid_for_verdicts(zone)) {
    return {"zone", Health::ok, zone.name + " can vouch for silence"};
  }
  return {
      "zone", Health::failed,
      zone.name + " is a .test zone or has a private address, so no run is PARTIAL",
      "Use a public name and address, or set allow_private if every sandbox would reach it there."};
}

Diagnosis diagnose_certificate(const CertificateFiles& files, const std::vector<Zone>& zones) {
  const auto name = files.certificate.string();
  try {
    const TlsIdentity identity(files.certificate, files.key);
    for (const auto& zone : zones) {
      if (identity.covers("any." + zone.name)) continue;
      return {"certificate", Health::failed, name + " does not name *." + zone.name,
              "Get one for that wildcard; see docs/certificates.md."};
    }
    return diagnose_expiry(name, identity.expiry());
  } catch (const std::runtime_error& error) {
    return {"certificate", Health::failed, error.what(),
            "Name a PEM chain and its own key, both readable by the server's user."};
  }
}

Diagnosis diagnose_acme_certificate(const Acme& acme, const std::vector<Zone>& zones) {
  if (std::error_code ignored; fs::exists(acme.issued.certificate, ignored) || ignored)
    return diagnose_certificate(acme.issued, zones);
  return {"certificate", Health::warning,
          "no public one has been issued yet, so the private authority's serves",
          "Once the zone is delegated, run `canary acme renew`, or wait for its timer."};
}

Diagnosis diagnose_disk(const Config& config) {
  auto directory = config.data_directory;
  std::error_code ignored;
  while (!fs::exists(directory, ignored) && directory.has_relative_path())
    directory = directory.parent_path();
  const auto free = fs::space(directory).available;
  const auto detail = fmt::format("{} MiB are free in {}", free >> 20U, directory.string());
  if (free < min_free_bytes)
    return {"disk", Health::failed, detail, "Free some space, or move data_dir."};
  if (config.is_listener && free < config.listener.journal_quota_bytes) {
    return {"disk", Health::warning, detail,
            "A flood could fill that: lower journal.quota, or add space."};
  }
  return {"disk", Health::ok, detail};
}

Diagnosis diagnose_private_cluster() {
  try {
    return {"database", Health::ok,
            "a private cluster, run by " + find_postgres(std::nullopt).string()};
  } catch (const std::runtime_error& error) {
    return failure_from("database", error);
  }
}

Diagnosis diagnose_writing(Store& store) {
  try {
    store.require_writable();
    return {"database", Health::ok, "it can be written, and has every migration"};
  } catch (const DatabaseFault& fault) {
    return failure_from("database", fault);
  }
}

Diagnosis diagnose_database(const Config& config) {
  if (config.correlator.database_url.empty()) return diagnose_private_cluster();
  try {
    Store store(config.correlator.database_url, 1);
    const auto pending = store.pending_migrations();
    if (pending == 0) return diagnose_writing(store);
    return {"database", Health::warning,
            fmt::format("it answers, and lacks {} migrations", pending),
            "Start this release's server, which applies them."};
  } catch (const DatabaseSetupError& error) {
    return failure_from("database", error);
  } catch (const std::runtime_error& error) {
    return {"database", Health::failed, error.what(),
            "Check that PostgreSQL is up, and check " + config.database_location + "."};
  }
}

}  // namespace

Diagnoses diagnose_host(const Config& config) {
  Diagnoses all{diagnose_config_file(config), diagnose_ports(config), diagnose_disk(config)};
  if (config.is_correlator) all.push_back(diagnose_database(config));
  if (config.is_listener && config.sink_tls)
    all.push_back(diagnose_certificate(*config.sink_tls, config.listener.zones));
  if (config.api_files) all.push_back(diagnose_certificate(*config.api_files, {}));
  if (config.acme) all.push_back(diagnose_acme_certificate(*config.acme, config.listener.zones));
  for (const auto& zone : config.listener.zones) {
    all.push_back(validate_zone(zone));
    all.push_back(diagnose_delegation(zone, config.correlator.route));
  }
  return all;
}

}  // namespace canary
