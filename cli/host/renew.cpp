#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cli/host/commands.hpp"
#include "cli/output.hpp"
#include "cli/serve/config.hpp"
#include "cli/templates.hpp"
#include "common/base/child.hpp"
#include "common/base/files.hpp"
#include "common/net/tls.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

Config config_for(const Context& context) {
  if (!context.config.empty()) return load_config(context.config);
  return load_config(fs::exists("canary.toml") ? "canary.toml" : "/etc/canary/canary.toml");
}

// The server must be able to read what root would write.
void become_owner_of(const fs::path& directory) {
  struct stat owner{};
  if (stat(directory.c_str(), &owner) != 0 || access(directory.c_str(), W_OK) != 0) {
    throw std::runtime_error("cannot write to " + directory.string() +
                             ".\nStart the server first, and run this as its user or as root.");
  }
  if (geteuid() != 0 || owner.st_uid == 0) return;
  if (setgroups(0, nullptr) != 0 || setgid(owner.st_gid) != 0 || setuid(owner.st_uid) != 0)
    throw_errno("cannot become the owner of " + directory.string());
}

// Whether it names every zone and has over a third of its lifetime left.
bool is_current(const CertificateFiles& files, const std::vector<Zone>& zones) {
  try {
    const TlsIdentity held(files.certificate, files.key);
    return Time(held.expiry()) - wall_clock() > (held.expiry() - held.start()) / 3 &&
           std::ranges::all_of(zones, [&](auto& zone) { return held.covers("any." + zone.name); });
  } catch (const std::runtime_error&) {
    return false;
  }
}

ChildSpec lego_for(const Config& config, const Acme& acme, const fs::path& hook) {
  ChildSpec lego{.command = {"lego", "--path", hook.parent_path(), "--accept-tos", "--email",
                             acme.email, "--server", acme.server, "--dns", "exec"},
                 .environment = environment_without({"CANARY_URL", "CANARY_API_KEY",
                                                     "CANARY_CA_FILE", "CANARY_PROXY", "EXEC_MODE",
                                                     "EXEC_PATH", "EXEC_SEQUENCE_INTERVAL"}),
                 .limit = 10min};
  for (const auto& zone : config.listener.zones) lego.command.push_back("--domains=*." + zone.name);
  if (const auto& resolver = config.correlator.route.resolver)
    lego.command.push_back("--dns.resolvers=" + resolver->text());
  lego.command.emplace_back("run");
  lego.environment.insert(lego.environment.end(),
                          {"EXEC_PATH=" + hook.string(), "EXEC_SEQUENCE_INTERVAL=1",
                           "CANARY_PROGRAM=" + fs::read_symlink("/proc/self/exe").string(),
                           "CANARY_CONFIG=" + config.file.string()});
  lego.on_output = lego.on_error_output = [](std::string_view bytes) {
    static_cast<void>(std::fwrite(bytes.data(), 1, bytes.size(), stderr));
  };
  return lego;
}

void issue(const Config& config, const Acme& acme) {
  const auto hook = config.data_directory / "acme" / "hook";
  make_private_directory(hook.parent_path());
  replace_file(hook, template_named("lego-hook.sh"), Readers::owner);
  fs::permissions(hook, fs::perms::owner_all);
  ChildEnd end;
  try {
    end = run_child(lego_for(config, acme, hook));
  } catch (const std::system_error& error) {
    throw std::runtime_error(std::string(error.what()) + ".\nInstall it: apt-get install lego.");
  }
  if (end.status != 0) {
    throw std::runtime_error(
        "lego got no certificate, so the one in use stays.\nIts output is above. The server must "
        "be running and the zone delegated: see `canary doctor`.");
  }
  // As one file, so that the server never sees half of a new pair.
  const auto stem = hook.parent_path() / "certificates" / ("_." + config.listener.zones[0].name);
  replace_file(acme.issued.certificate,
               read_file(stem.string() + ".crt") + "\n" + read_file(stem.string() + ".key"),
               Readers::owner);
}

struct RenewResult {
  bool renewed = false;
  std::optional<std::string> expires_at;
  CANARY_FIELDS(renewed, expires_at)
};

struct Renew {
  bool force = false;

  void declare(Syntax& syntax) {
    syntax.flag("--force", force, "Get a new one even if none is due");
    syntax.footer("canary-certificate.timer runs this twice an hour. It needs [acme], and lego 4.");
  }

  int run(const Context& context) const {
    const auto config = config_for(context);
    if (!config.acme) {
      print_result(RenewResult(), context.json,
                   config.file.string() + " has no [acme], so there is nothing to renew.");
      return 0;
    }
    become_owner_of(config.data_directory);
    const auto& files = config.acme->issued;
    const bool is_due = force || !is_current(files, config.listener.zones);
    if (is_due) issue(config, *config.acme);
    const auto expiry = format_time(Time(TlsIdentity(files.certificate, files.key).expiry()));
    print_result(RenewResult{is_due, expiry}, context.json,
                 (is_due ? "Got a certificate. It expires on " : "None is due. It expires on ") +
                     expiry.substr(0, 10) + ".");
    return 0;
  }
};

}  // namespace

void add_renew(Syntax& acme) {
  acme.command<Renew>("renew", "Have lego get the public certificate, if one is due",
                      Needs::nothing);
}

}  // namespace canary
