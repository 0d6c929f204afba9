#include "cli/host/examination.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>

#include "cli/serve/server.hpp"
#include "cli/serve/zones.hpp"
#include "correlator/store/postgres_process.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;
using Status = Diagnosis::Status;

constexpr std::uintmax_t least_free_bytes = 256 << 20;

Diagnosis name_configuration(const Config& config) {
  if (!config.file.empty()) return {"config", Status::ok, "read from " + config.file.string()};
  return {
      "config", Status::warning,
      "none was found, so what follows is about the defaults: " + config.listener.zones.at(0).name +
          " on loopback",
      "Name yours with --config, run this as a user who may read /etc/canary/canary.toml, or\n"
      "write one with `canary init`. For a server elsewhere, set CANARY_URL and CANARY_API_KEY."};
}

bool is_running(const Config& config) {
  const Descriptor lock(open((config.data_directory / "lock").c_str(), O_RDONLY | O_CLOEXEC));
  return lock ? flock(lock.get(), LOCK_SH | LOCK_NB) != 0 : errno == EACCES;
}

Diagnosis examine_ports(const Config& config) {
  if (is_running(config)) return {"ports", Status::ok, "the server is running, and so has them"};
  try {
    auto named_ports = config.listener;
    named_ports.everything.clear();  // that takes rights which only the server has
    if (config.is_listener) const Ports bound(named_ports);
    for (const auto& address : config.api) listen_tcp(address);
  } catch (const BindError& error) {
    return {"ports", Status::failed, error.what(), remedy_for(error)};
  }
  return {"ports", Status::failed, "they are free, and the server is not running",
          "Start it: systemctl start canary, or canary serve."};
}

Diagnosis examine_fitness(const Zone& zone) {
  if (can_vouch(zone)) {
    return {"zone", Status::ok, zone.name + " can vouch for silence"};
  }
  return {
      "zone", Status::failed,
      zone.name + " is a .test zone or has a private address, so no run is PARTIAL",
      "Use a public name and address, or set allow_private if every sandbox would reach it there."};
}

Diagnosis examine_certificate(const CertificateFiles& files, const std::vector<Zone>& zones) {
  const auto name = files.certificate.string();
  try {
    const TlsIdentity identity(files.certificate, files.key);
    for (const auto& zone : zones) {
      if (identity.covers("any." + zone.name)) continue;
      return {"certificate", Status::failed, name + " does not name *." + zone.name,
              "Get one for that wildcard; see docs/certificates.md."};
    }
    return examine_expiry(name, identity.expiry());
  } catch (const std::runtime_error& error) {
    return {"certificate", Status::failed, error.what(),
            "Name a PEM chain and its own key, both readable by the server's user."};
  }
}

Diagnosis examine_issued(const Acme& acme, const std::vector<Zone>& zones) {
  if (std::error_code unseen; fs::exists(acme.issued.certificate, unseen) || unseen)
    return examine_certificate(acme.issued, zones);
  return {"certificate", Status::warning,
          "no public one has been issued yet, so the private authority's serves",
          "Once the zone is delegated, run `canary acme renew`, or wait for its timer."};
}

Diagnosis examine_disk(const Config& config) {
  auto directory = config.data_directory;
  std::error_code unseen;
  while (!fs::exists(directory, unseen) && directory.has_relative_path())
    directory = directory.parent_path();
  const auto free = fs::space(directory).available;
  const auto detail = fmt::format("{} MiB are free in {}", free >> 20U, directory.string());
  if (free < least_free_bytes)
    return {"disk", Status::failed, detail, "Free some space, or move data_dir."};
  if (config.is_listener && free < config.listener.journal_quota_bytes) {
    return {"disk", Status::warning, detail,
            "A flood could fill that: lower journal.quota, or add space."};
  }
  return {"disk", Status::ok, detail};
}

Diagnosis examine_database(const Config& config) {
  const auto& url = config.correlator.database_url;
  try {
    if (url.empty())
      return {"database", Status::ok,
              "a private cluster, run by " + find_postgres(std::nullopt).string()};
    const auto pending = Store(url, 1).pending_migrations();
    if (pending == 0) return {"database", Status::ok, "it answers, and has every migration"};
    return {"database", Status::warning,
            fmt::format("it answers, and lacks {} migrations", pending),
            "Start this release's server, which applies them."};
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    const auto end = message.find('\n');
    return {"database", Status::failed, message.substr(0, end),
            end != std::string::npos
                ? message.substr(end + 1)
                : "Check that PostgreSQL is up, and check " + config.database_place + "."};
  }
}

}  // namespace

Diagnoses examine_host(const Config& config) {
  Diagnoses all{name_configuration(config), examine_ports(config), examine_disk(config)};
  if (config.is_correlator) all.push_back(examine_database(config));
  if (config.is_listener && config.sink_tls)
    all.push_back(examine_certificate(*config.sink_tls, config.listener.zones));
  if (config.api_files) all.push_back(examine_certificate(*config.api_files, {}));
  if (config.acme) all.push_back(examine_issued(*config.acme, config.listener.zones));
  for (const auto& zone : config.listener.zones) {
    all.push_back(examine_fitness(zone));
    all.push_back(examine_delegation(zone, config.correlator.route));
  }
  return all;
}

}  // namespace canary
