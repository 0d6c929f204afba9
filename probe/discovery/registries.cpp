#include "probe/discovery/registries.hpp"

#include <algorithm>

#include "common/base/address.hpp"
#include "common/base/environment.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/settings_cache.hpp"
#include "probe/discovery/settings_syntax.hpp"

namespace canary {
namespace {

struct PackageTool {
  std::string_view program;
  std::string_view protocol;  // as in ProbeRequest
  // The rest are lists, separated by spaces.
  std::string_view variables;
  std::string_view public_registries;
  std::string_view files;  // if empty, those of settings_files_of()
};

constexpr std::string_view pypi = "https://pypi.org/simple/ https://files.pythonhosted.org/";

constexpr PackageTool package_tools[] = {
    {"go", "go", "GOPROXY", "https://proxy.golang.org/"},
    {"pip", "", "PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS", pypi},
    {"uv", "", "UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL", pypi},
    {"npm", "", "NPM_CONFIG_REGISTRY npm_config_registry", "https://registry.npmjs.org/"},
    {"yarn", "", "YARN_REGISTRY YARN_NPM_REGISTRY_SERVER", "https://registry.yarnpkg.com/"},
    {"cargo", "", "", "https://index.crates.io/ https://static.crates.io/"},
    {"conda", "", "CONDA_CHANNELS CONDA_CHANNEL_ALIAS", "https://conda.anaconda.org/"},
    {"maven", "", "MVNW_REPOURL"},
    {"docker", "oci", "", "",
     "/etc/docker/daemon.json ~/.config/docker/daemon.json /etc/containerd/certs.d/*/hosts.toml"},
    {"apt", "apt", "", "", "/etc/apt/{sources.list,sources.list.d/*.{list,sources},mirrors/*}"},
    {"apk", "apt", "", "", "/etc/apk/repositories"},
    {"dnf", "apt", "", "", "/etc/{yum,distro}.repos.d/*.repo"},
};

// `before` is what stands before a URL on its line.
bool introduces_a_registry(const std::string& before) {
  constexpr std::string_view keys[] = {"index",    "registr", "find-links", "find_links", "url",
                                       "uris",     "deb",     "mirror",     "channel",    "goproxy",
                                       "metalink", "host.",   "server"};
  const auto has = [&](std::string_view word) { return before.find(word) != std::string::npos; };
  if (has("proxy") && !has("goproxy")) return false;
  // A list's item, or a value that goes on from the line before, has no key.
  return std::ranges::any_of(keys, has) ||
         before.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
}

class RegistryList {
 public:
  std::vector<Intermediary> found;

  void add_tool(const PackageTool& tool) {
    for (const auto& variable : split_words(std::string(tool.variables))) {
      for (const auto& one : urls_in(environment_variable(variable.c_str()).value_or("")))
        add(tool, one.url, variable);
    }
    const auto files =
        tool.files.empty() ? settings_files_of(tool.program) : files_matching_any(tool.files);
    for (const auto& file : files) {
      for (const auto& url : registry_urls_in(start_of_file(file, mebibyte)))
        add(tool, url, printable(file, 60));
    }
    const std::string program(tool.program);
    if (find_program(program).empty() && find_program(program + "3").empty()) return;
    for (const auto& url : split_words(std::string(tool.public_registries)))
      add(tool, url, program + "'s defaults");
  }

 private:
  void add(const PackageTool& tool, const std::string& text, const std::string& source) {
    auto url = Url::parse(with_variables(text, ""));
    // Cargo writes sparse+https.
    url.scheme.erase(0, url.scheme.find('+') + 1);
    if ((url.scheme != "http" && url.scheme != "https") || url.host.empty() ||
        to_lower(url.host).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._:-") !=
            std::string::npos) {
      return;
    }
    if (!url.authority.ends_with(":80") && url.port == 80 && url.scheme == "https") url.port = 443;
    url.path = tool.protocol == "apt" ? "/" : url.path.substr(0, url.path.find('?'));
    if (!url.path.ends_with('/')) url.path += '/';
    found.push_back({.via = Via::registries,
                     .url = url,
                     .sources = {source},
                     .protocol = std::string(tool.protocol)});
  }
};

}  // namespace

std::vector<std::string> registry_urls_in(std::string_view settings) {
  std::vector<std::string> urls;
  for (const auto& [url, before] : urls_in(settings)) {
    if (introduces_a_registry(to_lower(before))) urls.push_back(url);
  }
  return urls;
}

std::vector<Intermediary> find_registries() {
  if (SettingsCache::current != nullptr) return SettingsCache::current->registries;
  require_spare_files();
  RegistryList list;
  for (const auto& tool : package_tools) list.add_tool(tool);
  return list.found;
}

std::vector<std::string> names_of_registries(const std::vector<Intermediary>& registries) {
  std::vector<std::string> names;
  for (const auto& registry : registries) {
    const auto name = to_lower(registry.url.host);
    if (!Address::parse_ip(name) && name != "localhost" && std::ranges::count(names, name) == 0)
      names.push_back(name);
  }
  return names;
}

}  // namespace canary
