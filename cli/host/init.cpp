#include <fmt/core.h>

#include <algorithm>

#include "cli/host/commands.hpp"
#include "cli/host/delegation.hpp"
#include "cli/output.hpp"
#include "cli/serve/config.hpp"
#include "cli/serve/config_tables.hpp"
#include "cli/templates.hpp"
#include "common/base/files.hpp"
#include "common/base/settings_file.hpp"
#include "common/base/text.hpp"
#include "common/net/socket.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

// JSON's escapes are valid in a TOML string too.
std::string toml_string(const std::string& text) { return to_json(text); }

// The address itself, or behind NAT the source address of outbound traffic. The wildcard is the
// last resort, because a local resolver often holds port 53 on loopback.
Address address_to_bind(const Address& address) {
  if (is_local(address)) return address;
  return source_towards(address).value_or(
      Address::parse_ip(address.is_v4() ? "0.0.0.0" : "::").value());
}

std::string about_nat(const std::vector<std::string>& addresses) {
  std::string text;
  for (const auto& given : addresses) {
    const auto address = Address::parse_ip(given).value();
    if (is_local(address)) continue;
    text +=
        fmt::format("\n\nThis machine lacks {}, so the server will listen on {}, as behind NAT.",
                    address.ip_text(), address_to_bind(address).ip_text());
  }
  return text;
}

// The wildcard of each family, so that commands on this machine reach it on loopback.
std::string public_api_addresses(const std::vector<Address>& bound) {
  return std::ranges::all_of(bound, &Address::is_v4) ? R"("0.0.0.0:8470")"
                                                     : R"(["0.0.0.0:8470", "[::]:8470"])";
}

std::string about_public_api(const Config& config) {
  return fmt::format(
      "\n\nOpen port 8470 too. Clients set CANARY_URL={}, and CANARY_CA_FILE to a copy\nof {}{}.",
      config.correlator.alerts.dashboard_url, (config.data_directory / "ca.pem").string(),
      config.acme ? " until the public certificate comes" : "");
}

constexpr std::string_view about_acme =
    "\n\nThe service's timer gets the certificate once the zone is delegated. Without systemd, "
    "run\n"
    "`canary acme renew` daily.";

void write_configuration(const fs::path& file, const std::string& text) {
  try {
    std::error_code failure;
    const auto directory = fs::absolute(file).parent_path();
    if (fs::create_directories(directory, failure); failure)
      throw std::system_error(failure, "cannot make the directory " + directory.string());
    write_file(file, text, Existing::replace);
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        std::string(error.what()) +
        ".\nRun this as a user who may write there, or name another file with --config.");
  }
}

struct InitResult {
  std::string config;
  std::vector<DelegationRecord> records;
  std::string url;
  CANARY_FIELDS(config, records, url)
};

struct Init {
  std::string given_zone;
  std::vector<std::string> given_addresses;
  std::string data_directory;
  bool allow_private = false;
  bool public_api = false;
  std::string acme_email;
  std::string acme_server;
  bool force = false;

  void declare(Syntax& syntax) {
    syntax.option("--zone", &given_zone, "The canary domain, such as canary.example.com")
        .required();
    syntax.option("--address", &given_addresses, "This server's public address; may be repeated")
        .split_at_commas()
        .required();
    syntax.option("--data-dir", &data_directory, "Where the server keeps its data");
    syntax.flag("--allow-private", allow_private, "Allow PARTIAL verdicts at a private address");
    syntax.flag("--public-api", public_api, "Serve the API over TLS at https://api.ZONE:8470");
    syntax.option("--acme-email", &acme_email,
                  "Get and renew a public certificate, and accept its authority's terms");
    syntax.option("--acme-server", &acme_server, "An ACME directory, if not Let's Encrypt's");
    syntax.flag("--force", force, "Replace the file if it exists");
    syntax.footer("It writes the file that --config names, or else canary.toml.");
  }

  [[nodiscard]] std::string acme_table() const {
    if (acme_email.empty() && acme_server.empty()) return "# [acme]\n# email = \"you@example.com\"";
    if (!is_email_address(acme_email)) {
      throw std::runtime_error("'" + printable(acme_email) +
                               "' is not an e-mail address.\nGive --acme-email one like "
                               "you@example.com.");
    }
    if (!acme_server.empty() && !is_http_url(acme_server)) {
      throw std::runtime_error("'" + printable(acme_server) +
                               "' is not a URL.\nGive --acme-server that of an ACME directory.");
    }
    return "[acme]\nemail = " + toml_string(acme_email) +
           (acme_server.empty() ? "" : "\nserver = " + toml_string(acme_server));
  }

  [[nodiscard]] std::string configuration() const {
    std::vector<std::string> addresses;
    std::vector<Address> bound;
    for (const auto& text : given_addresses) {
      const auto address = Address::parse_ip(text);
      if (!address || address->is_unspecified()) {
        throw std::runtime_error("'" + text +
                                 "' is not an address that clients can dial.\nGive this server's "
                                 "public one, like 192.0.2.10.");
      }
      addresses.push_back(toml_string(address->ip_text()));
      const auto own = address_to_bind(*address);
      if (std::ranges::count(bound, own) == 0) bound.push_back(own);
    }
    const auto on_port = [&](std::uint16_t port) {
      std::vector<std::string> all;
      for (const auto& address : bound) all.push_back(toml_string(address.with_port(port).text()));
      return join(all);
    };
    std::vector<std::string> everything;
    for (const auto& address : bound) {
      if (!address.is_unspecified()) everything.push_back(toml_string(address.ip_text()));
    }
    auto zone = to_lower(printable(given_zone));
    if (zone.ends_with('.')) zone.pop_back();
    const auto data =
        data_directory.empty() ? default_data_directory() : fs::absolute(data_directory);
    return fmt::format(
        fmt::runtime(template_named("canary.toml")),
        fmt::arg("data_dir", toml_string(data.string())), fmt::arg("zone", zone),
        fmt::arg("addresses", join(addresses)), fmt::arg("allow_private", allow_private),
        fmt::arg("everything", join(everything)), fmt::arg("dns", on_port(53)),
        fmt::arg("http", on_port(80)), fmt::arg("https", on_port(443)),
        fmt::arg("api", public_api ? public_api_addresses(bound) : R"("127.0.0.1:8470")"),
        fmt::arg("if_public", public_api ? "" : "# "), fmt::arg("acme", acme_table()));
  }

  int run(const Context& context) const {
    const fs::path file = context.config.empty() ? "canary.toml" : context.config;
    if (std::error_code ignored; fs::exists(file, ignored) && !force) {
      throw std::runtime_error(
          file.string() +
          " exists already.\nName another with --config, or replace it with --force.");
    }
    const auto text = configuration();
    Config config;
    try {
      config = parse_config(text, file);
    } catch (const SettingError&) {
      throw std::runtime_error("'" + given_zone +
                               "' cannot be the zone.\nGive a name under a domain that you own, "
                               "like canary.example.com.");
    }
    write_configuration(file, text);

    const auto& zone = config.listener.zones.at(0);
    const auto records = delegation_records(zone);
    print_result(
        InitResult{file.string(), records, config.correlator.alerts.dashboard_url}, context.json,
        fmt::format("Wrote {0}. Three steps are left.\n\n"
                    "1. Add these records where the parent domain's DNS is kept. If the zone is a "
                    "whole domain,\n"
                    "   give them to its registrar as the name server and its glue.\n\n{1}\n\n"
                    "2. Open every port and ICMP in the provider's firewall, or at least 53 (UDP "
                    "and TCP),\n"
                    "   80 and 443. Then start the server:\n"
                    "   systemctl enable --now canary, or canary serve --config {0}\n\n"
                    "3. Check it all: canary doctor --config {0}{2}{3}{4}",
                    file.string(), records_text(records), about_nat(given_addresses),
                    public_api ? about_public_api(config) : "", config.acme ? about_acme : ""));
    if (!is_valid_for_verdicts(zone))
      print_problem(
          "with a private address or a .test zone no run is PARTIAL.\nTo try one machine's "
          "sandboxes, "
          "use `sudo canary check --local`. For a private network, see allow_private in " +
          file.string() + ".");
    return 0;
  }
};

}  // namespace

void add_init(Syntax& program) {
  program.command<Init>("init", "Write a configuration, and print the DNS records to add",
                        Needs::nothing);
}

}  // namespace canary
