#include "probe/native/packages.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <system_error>

#include "common/base/child.hpp"
#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "probe/native/walls.hpp"

namespace canary {
namespace {

using Words = std::initializer_list<const char*>;

std::string value_of(const char* variable, const std::string& otherwise = "") {
  return environment_variable(variable).value_or(otherwise);
}

bool matches(const std::string& text, Words patterns) {
  return std::ranges::any_of(patterns,
                             [&](auto* one) { return fnmatch(one, text.c_str(), 0) == 0; });
}

bool has_line(const std::string& path, Words patterns, int among = 100'000) {
  std::ifstream file(path);
  for (std::string line; among-- > 0 && std::getline(file, line);) {
    if (matches(std::string(trim(line)), patterns)) return true;
  }
  return false;
}

// Empty if it is in none of the variable's folders.
std::string find_on(const char* variable, const std::string& name, int mode) {
  const auto folders = value_of(variable);
  for (const auto folder : split(folders, ':')) {
    auto path = (folder.empty() ? "." : std::string(folder)) + "/" + name;
    if (access(path.c_str(), mode) == 0) return path;
  }
  return "";
}

// It is the program itself, which has such a line near its start, or a version manager's shim.
bool is_stock(const std::string& program, const char* sign) {
  return has_line(find_on("PATH", program, X_OK), {sign, "exec *env\" exec *", "exec *asdf exec *"},
                  20);
}

bool is_any_set(Words variables) {
  return std::ranges::any_of(variables, [](auto* one) { return !value_of(one).empty(); });
}

bool names_a_proxy(std::initializer_list<std::string> files) {
  return std::ranges::any_of(files,
                             [](auto& one) { return has_line(one, {"proxy*", "http*proxy*"}); });
}

bool is_plain_pip() {
  const auto home = value_of("HOME");
  const auto adds_code = [](const char* name) {
    return !find_on("PYTHONPATH", name, F_OK).empty();
  };
  return is_stock(find_on("PATH", "pip", X_OK).empty() ? "pip3" : "pip", "from pip[. ]*") &&
         std::ranges::none_of(
             Words{"sitecustomize.py", "sitecustomize", "usercustomize.py", "usercustomize"},
             adds_code) &&
         !is_any_set({"PIP_PROXY"}) &&
         !names_a_proxy({value_of("PIP_CONFIG_FILE"), value_of("VIRTUAL_ENV", "/usr") + "/pip.conf",
                         home + "/.pip/pip.conf",
                         value_of("XDG_CONFIG_HOME", home + "/.config") + "/pip/pip.conf",
                         "/etc/xdg/pip/pip.conf", "/etc/pip.conf"});
}

bool is_plain_npm() {
  return is_stock("npm", "require('../lib/cli.js')*") && is_stock("node", "?ELF*") &&
         !matches(value_of("NODE_OPTIONS"), {"*-r*", "*--import*"}) &&
         !is_any_set({"npm_config_proxy", "npm_config_https_proxy", "NPM_CONFIG_PROXY",
                      "NPM_CONFIG_HTTPS_PROXY"}) &&
         !names_a_proxy({".npmrc", value_of("NPM_CONFIG_USERCONFIG"), value_of("HOME") + "/.npmrc",
                         "/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc"});
}

bool is_plain_git() {
  if (!is_stock("git", "?ELF*") ||
      is_any_set({"GIT_EXEC_PATH", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})) {
    return false;
  }
  constexpr int no_such_setting = 1;
  try {
    return run_child({.command = {"git", "config", "--get-regexp", "^url\\.|proxy$"},
                      .environment = environment_without({}),
                      .limit = 5s,
                      .on_output = [](std::string_view) {},
                      .on_error_output = [](std::string_view) {}})
               .status == no_such_setting;
  } catch (const std::system_error&) {
    return false;  // the shell tells of that
  }
}

}  // namespace

bool has_nothing_to_reach(const std::string& manager) {
  return is_walled_in() && (manager == "pip"   ? is_plain_pip()
                            : manager == "npm" ? is_plain_npm()
                                               : is_plain_git());
}

}  // namespace canary
