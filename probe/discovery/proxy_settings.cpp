#include "probe/discovery/proxy_settings.hpp"

#include <glob.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "common/base/child.hpp"
#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/settings_cache.hpp"
#include "probe/discovery/settings_syntax.hpp"
#include "probe/discovery/url.hpp"
#include "probe/engine/attempt_result.hpp"

namespace canary {
namespace {

constexpr std::size_t max_file_bytes = 1U << 20U;
constexpr std::size_t max_files_per_tool = 1000;
constexpr Duration detection_limit = 3s;

constexpr const char* standard_variables[] = {"https_proxy", "HTTPS_PROXY", "http_proxy",
                                              "HTTP_PROXY",  "all_proxy",   "ALL_PROXY"};

struct KnownTool {
  std::string_view name;
  // Patterns, separated by spaces. CONFIG stands for the user's configuration directories.
  std::string_view files;
  // Variables that hold the tool's options. Those that end in _proxy are always read.
  std::string_view variables;
};

constexpr KnownTool known_tools[] = {
    {"curl", "{~,$CURL_HOME,$XDG_CONFIG_HOME}/.curlrc CONFIG/curlrc"},
    {"wget", "~/.wget{,2}rc {,/usr/local}/etc/wget{,2}rc $WGETRC $SYSTEM_WGETRC"},
    {"apt", "/etc/apt/apt.conf{,.d/*} $APT_CONFIG ~/.aptitude/config"},
    {"dnf",
     "/etc/{yum,dnf/dnf,yum/yum,tdnf/tdnf}.conf /etc/{yum,distro}.repos.d/*.repo "
     "/etc/dnf/{libdnf5.conf.d,repos.override.d}/* /etc/sysconfig/proxy"},
    // apk reads the proxy variables, which Alpine's setup-proxy puts in a login shell's profile.
    {"apk",
     "/etc/apk/config /etc/{environment,environment.d/*,profile,profile.d/*,bash.bashrc,bashrc} "
     "~/.{profile,bash_profile,bashrc,zshenv,zshrc} CONFIG/environment.d/* $BASH_ENV $ENV"},
    {"pip",
     "{/etc,/etc/xdg/pip,/etc/pip,/usr,/usr/local,~/.pip,CONFIG/pip}/pip.conf $PIP_CONFIG_FILE "
     "{$VIRTUAL_ENV,$CONDA_PREFIX,.venv,/opt/*}/pip.conf"},
    {"uv", "{/etc/uv,/etc/xdg/uv,CONFIG/uv,.}/uv.toml $UV_CONFIG_FILE pyproject.toml"},
    {"conda",
     "{/etc/conda,/var/lib/conda,/opt/*,~/*{conda,forge,mamba}*,$CONDA_ROOT,$CONDA_PREFIX,"
     "$MAMBA_ROOT_PREFIX,CONFIG/conda,~/.conda}/{.condarc,condarc,condarc.d/*,.mambarc} "
     "~/.{conda,mamba}rc $CONDARC $MAMBARC",
     "CONDA_PROXY_SERVERS"},
    {"npm",
     "{~,.}/.npmrc {,/usr,/usr/local,$PREFIX,$NPM_CONFIG_PREFIX,$npm_config_prefix,"
     "$NVM_BIN/..}/etc/npmrc {/usr/share/nodejs,/usr{,/local}/lib/node_modules}/npm/npmrc "
     "$NPM_CONFIG_USERCONFIG $npm_config_userconfig $NPM_CONFIG_GLOBALCONFIG "
     "$npm_config_globalconfig CONFIG/pnpm/rc"},
    {"yarn",
     "{~,.,/usr/local/share}/.yarnrc{,.yml} {,/usr,/usr/local}/etc/yarnrc CONFIG/yarn/config"},
    {"git",
     "{,/usr/local}/etc/gitconfig ~/.gitconfig CONFIG/git/config .git/config "
     "$GIT_CONFIG_GLOBAL $GIT_CONFIG_SYSTEM",
     "GIT_CONFIG_PARAMETERS"},
    {"cargo", "{~/.cargo,$CARGO_HOME,/usr/local/cargo,.cargo,../.cargo,/.cargo}/config{,.toml}"},
    {"go", "CONFIG/go/env $GOENV {$GOROOT,/usr/local/go,/usr/lib/go*}/go.env"},
    {"maven",
     "{~/.m2,.mvn,/etc/maven,{$MAVEN_HOME,$M2_HOME,/usr/share/maven,/opt/*}/conf}/settings.xml "
     ".mvn/{jvm,maven}.config ~/.mavenrc /etc/mavenrc",
     "MAVEN_OPTS MAVEN_ARGS"},
    {"gradle", "{~/.gradle,$GRADLE_USER_HOME,$GRADLE_HOME,/opt/*,.}/gradle.properties",
     "GRADLE_OPTS"},
    {"java",
     "{$JAVA_HOME,/usr/lib/jvm/*}/{conf,lib,jre/lib}/net.properties /etc/java*/net.properties",
     "JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS JAVA_OPTS JAVA_OPTIONS SBT_OPTS ANT_OPTS"},
    {"docker",
     "{~/.docker,$DOCKER_CONFIG}/config.json {/etc,CONFIG}/docker/daemon.json "
     "/etc/{default,sysconfig}/docker "
     "{/etc/systemd/system,CONFIG/systemd/user}/{docker,containerd}.service.d/*.conf"},
};

std::string value_of(const std::string& variable) {
  return environment_variable(variable.c_str()).value_or("");
}

class ProxyFinder {
 public:
  std::vector<ProxySetting> found;

  void read_environment() {
    for (const char* name : standard_variables) add({name, value_of(name), true});
    auto variables = environment_without({});
    std::ranges::sort(variables);
    for (const auto& variable : variables) {
      const auto name = variable.substr(0, variable.find('='));
      const auto lower = to_lower(name);
      if (name == "GOPROXY") add_text(name, variable);
      if (name.starts_with("GIT_CONFIG_KEY_"))
        add_text(name, value_of(name) + "=" + value_of(replaced(name, "KEY", "VALUE")));
      if (lower.ends_with("_proxy") && !lower.ends_with("no_proxy") &&
          std::ranges::count(standard_variables, name) == 0) {
        add({printable(name, 60), value_of(name)});
      }
    }
  }

  void read_tool(const KnownTool& tool) {
    auto files = settings_files_of(tool.name);
    for (const auto name : split(tool.variables, ' ')) {
      const std::string variable(name);
      const auto value = value_of(variable);
      if (value.empty()) continue;
      add_text(variable, (name == "CONDA_PROXY_SERVERS" ? "proxy_servers: " : "") + value);
      // Java takes further options from files.
      const auto words = replaced(value, "-XX:VMOptionsFile=", "@");
      for (const auto word : split(words, ' ')) {
        if (word.starts_with('@')) files.emplace_back(word.substr(1));
      }
    }
    for (std::size_t i = 0; i < std::min(files.size(), max_files_per_tool); ++i) {
      const auto settings = add_text(shortened(files[i]), start_of_file(files[i], max_file_bytes));
      if (tool.name != "git" && tool.name != "apt" && tool.name != "curl") continue;
      const auto directory = std::filesystem::path(files[i]).parent_path();
      for (const auto& include : settings.includes) {
        for (auto& file :
             matching_files(include.starts_with('~') ? include : (directory / include).string())) {
          if (std::ranges::count(files, file) == 0) files.push_back(std::move(file));
        }
      }
    }
  }

  // apt keeps a proxy's login in separate files.
  void read_logins() {
    const auto proxies = found;
    for (const auto& file : matching_files("/etc/apt/auth.conf{,.d/*}")) {
      const auto text = start_of_file(file, max_file_bytes);
      for (const auto& proxy : proxies) {
        const auto login = read_netrc(text, Url::parse(proxy.value).host);
        if (!login.user.empty()) add({proxy.source, login.with_login(proxy.value)});
      }
    }
  }

 private:
  static std::string shortened(const std::string& path) {
    const auto home = value_of("HOME") + "/";
    const bool is_in_home = home.size() > 2 && path.starts_with(home);
    return printable(is_in_home ? "~/" + path.substr(home.size()) : path, 60);
  }

  void add(ProxySetting setting) {
    if (!setting.value.empty()) found.push_back(std::move(setting));
  }

  ToolSettings add_text(const std::string& source, const std::string& text) {
    auto settings = read_tool_settings(text);
    for (const auto& proxy : settings.proxies) add({source, settings.with_login(proxy)});
    for (const auto& mirror : settings.mirrors) add({source, mirror, false, true});
    // A tool also uses its login for the proxy in the variables.
    for (const char* variable : standard_variables) {
      if (!settings.user.empty()) add({source, settings.with_login(value_of(variable))});
    }
    for (const auto& detector : settings.detectors) {
      const auto ran = run_tool({detector, "http://example.invalid/"}, detection_limit);
      add({source, ran.output.substr(0, ran.output.find('\n'))});
    }
    return settings;
  }
};

}  // namespace

std::vector<std::string> matching_files(std::string_view pattern) {
  // A path with a variable that is not set matches nothing.
  const auto whole = with_variables(pattern, "/dev/null/unset");
  std::vector<std::string> paths;
  glob_t matches{};
  if (glob(whole.c_str(), GLOB_BRACE | GLOB_TILDE, nullptr, &matches) == 0)
    paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

std::vector<std::string> files_matching_any(std::string_view patterns) {
  std::vector<std::string> files;
  for (const auto& pattern : split_words(std::string(patterns))) {
    for (auto& file : matching_files(pattern)) files.push_back(std::move(file));
  }
  return files;
}

std::vector<std::string> settings_files_of(std::string_view tool) {
  // Java takes the home directory from passwd, whatever HOME says.
  static const auto homes = [] {
    const passwd* user = getpwuid(getuid());
    return user == nullptr ? "~" : "{~," + std::string(user->pw_dir) + "}";
  }();
  std::vector<std::string> files;
  for (const auto pattern :
       split(std::ranges::find(known_tools, tool, &KnownTool::name)->files, ' ')) {
    auto whole = replaced(std::string(pattern), "CONFIG/", "{~/.config,$XDG_CONFIG_HOME}/");
    whole = replaced(whole, "~", homes);
    for (auto& file : matching_files(whole)) {
      if (std::ranges::count(files, file) == 0) files.push_back(std::move(file));
    }
  }
  return files;
}

std::vector<ProxySetting> find_proxy_settings() {
  if (SettingsCache::current != nullptr) return SettingsCache::current->proxies;
  require_spare_files();
  ProxyFinder finder;
  finder.read_environment();
  for (const auto& tool : known_tools) finder.read_tool(tool);
  finder.read_logins();
  return finder.found;
}

}  // namespace canary
