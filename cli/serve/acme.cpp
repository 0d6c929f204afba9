#include "cli/serve/acme.hpp"

#include "common/base/text.hpp"
#include "common/base/url.hpp"

namespace canary {

bool is_email_address(const std::string& text) {
  const auto parts = split(text, '@');
  // lego names a folder after it.
  return parts.size() == 2 && !parts[0].empty() && !parts[1].empty() && text == printable(text) &&
         text.find_first_of(" /,<>") == std::string::npos;
}

std::optional<Acme> read_acme(const Setting& table, const std::filesystem::path& data_directory) {
  if (!table) return std::nullopt;
  table.allow({"email", "server"});
  const auto both = data_directory / "public.pem";
  Acme acme{table["email"].text(),
            table["server"].text("https://acme-v02.api.letsencrypt.org/directory"),
            {both, both, table.place()}};
  if (!is_email_address(acme.email)) {
    table["email"].refuse(table["email"] ? "it is not an e-mail address" : "it is missing",
                          R"(Write one like "you@example.com".)");
  }
  if (!is_http_url(acme.server))
    table["server"].refuse("it is not a URL", "Give that of the authority's ACME directory.");
  return acme;
}

}  // namespace canary
