#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>

#include "cli/serve/server.hpp"
#include "cli/serve/zones.hpp"
#include "cli/setup/diagnosis.hpp"
#include "correlator/store/postgres_process.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;
using Status = Diagnosis::Status;

constexpr std::uintmax_t least_free_bytes = 256 << 20;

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
    if (config.api) listen_tcp(*config.api);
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
              "Get one for that wildcard; see docs/hosting.md."};
    }
    return examine_expiry(name, identity.expiry());
  } catch (const std::runtime_error& error) {
    return {"certificate", Status::failed, error.what(),
            "Name a PEM chain and its own key, both readable by the server's user."};
  }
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

Diagnosis examine_expiry(const std::string& whose, Time expiry) {
  const auto left = expiry - wall_clock();
  const auto date = format_time(expiry).substr(0, 10);
  if (left > std::chrono::days(14))
    return {"certificate", Status::ok, whose + " expires on " + date};
  return {"certificate", left > 0s ? Status::warning : Status::failed,
          whose + (left > 0s ? " expires on " : " expired on ") + date,
          "Renew it, and find out why that did not happen by itself; see docs/hosting.md."};
}

Diagnoses examine_host(const Config& config) {
  Diagnoses all{examine_ports(config), examine_disk(config)};
  if (config.is_correlator) all.push_back(examine_database(config));
  if (config.is_listener && config.sink_tls)
    all.push_back(examine_certificate(*config.sink_tls, config.listener.zones));
  if (config.api_tls) all.push_back(examine_certificate(*config.api_tls, {}));
  for (const auto& zone : config.listener.zones) {
    all.push_back(examine_fitness(zone));
    all.push_back(examine_delegation(zone, config.correlator.route));
  }
  return all;
}

}  // namespace canary
