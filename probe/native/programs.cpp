#include "probe/native/programs.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"
#include "common/model/checks/payloads.hpp"
#include "probe/native/proxy_settings.hpp"
#include "probe/native/resolver.hpp"
#include "probe/native/tools.hpp"
#include "probe/native/url.hpp"
#include "probe/native/walls.hpp"

namespace canary {
namespace {

using Command = std::vector<std::string>;

constexpr const char* no_such_package = "canary-no-such-package";
// A wrapper may wait for something of its own before it makes the request.
constexpr Duration wrapper_overtime = 5s;

std::string whole_seconds(Duration span) {
  return std::to_string(std::lround(std::ceil(to_seconds(span))));
}

// It is the program itself, which has such a line near its start, or a version manager's shim.
bool starts_as(const std::string& program, const char* sign) {
  const auto start = start_of_file(find_program(program), 2048);
  return std::ranges::any_of(split(start, '\n'), [&](std::string_view line) {
    const std::string text(trim(line));
    return std::ranges::any_of(std::array{sign, "exec *env\" exec *", "exec *asdf exec *"},
                               [&](auto* one) { return fnmatch(one, text.c_str(), 0) == 0; });
  });
}

bool adds_code_to_python() {
  const auto directories = environment_variable("PYTHONPATH").value_or("");
  return std::ranges::any_of(split(directories, ':'), [](std::string_view directory) {
    const std::string start = directory.empty() ? "." : std::string(directory);
    return !matching_files(start + "/{site,user}customize*").empty();
  });
}

// It is no wrapper, and loads no other code: either could pass its work out of the sandbox.
bool is_stock(Program program, const std::string& name) {
  const auto node_options = environment_variable("NODE_OPTIONS").value_or("");
  switch (program) {
    case Program::pip: return starts_as(name, "from pip[. ]*") && !adds_code_to_python();
    case Program::npm:
      return starts_as(name, "require('../lib/cli.js')*") && starts_as("node", "?ELF*") &&
             node_options.find("-r") == std::string::npos &&
             node_options.find("--import") == std::string::npos;
    case Program::git: return starts_as(name, "?ELF*") && !environment_variable("GIT_EXEC_PATH");
    default: return starts_as(name, "?ELF*");
  }
}

// Its settings may lead to a Unix socket, or for git to any command, which need no network.
bool may_have_own_route(Program program) {
  constexpr int no_such_setting = 1;
  if (program == Program::getent || program == Program::dig) return false;
  const auto is_unix_socket = [](const ProxySetting& one) {
    return Url::parse(one.value).is_unix_socket();
  };
  if (std::ranges::any_of(find_proxy_settings(), is_unix_socket)) return true;
  if (program == Program::curl) return !settings_files_of("curl").empty();
  return program == Program::git &&
         run_tool({"git", "config", "--get-regexp", "^url\\.|proxy$"}, 5s).status !=
             no_such_setting;
}

void try_getent(const Attempt& attempt, Duration timeout, const Tell& tell) {
  if (!ask_getent(attempt.host + ".", timeout).empty())
    tell(Outcome::reached, "the name resolved for getent");
}

// It prints a refusal as it does an answer, so the listener alone tells what came of it.
void try_dig(const Attempt& attempt, Duration timeout) {
  run_tool({"dig", "+tries=1", "+time=" + whole_seconds(timeout), attempt.host + "."}, timeout);
}

// With an address, it goes straight there.
Command download_command(const Attempt& attempt, Duration timeout) {
  const bool is_direct = !attempt.address.empty();
  if (attempt.has(Program::wget)) {
    // BusyBox's takes these too. It may crash on -T.
    Command command{"wget", "-q", "-t", "1", "-O", "-", attempt.url};
    if (attempt.url.starts_with("https:")) command.emplace_back("--no-check-certificate");
    if (is_direct)
      command.insert(command.end(), {"-Y", "off", "--header", "Host: " + attempt.host});
    return command;
  }
  Command command{
      "curl", "-sSkg", "-m", whole_seconds(timeout), "--proxy-anyauth", "--proxy-insecure"};
  if (!is_direct) {
    command.push_back(attempt.url);
    return command;
  }
  // Named by the token, so that a handshake which gets no further still carries it.
  const auto url = Url::parse(attempt.url);
  command.insert(command.begin() + 1, "-q");
  command.insert(command.end(), {"--noproxy", "*", "--connect-to", "::" + url.host_and_port(),
                                 url.scheme + "://" + attempt.host + url.path});
  return command;
}

// The probe makes the same request itself, so only a receipt adds to what is known.
void try_download(const Attempt& attempt, Duration timeout, const Tell& tell) {
  const auto command = download_command(attempt, timeout);
  const auto ran = run_tool(command, timeout);
  if (ran.output.starts_with(receipt_word))
    tell(Outcome::receipt, command[0] + " read the receipt");
  constexpr int curl_timed_out = 28;
  if (ran.status == curl_timed_out && ran.slept < ran.busy)
    throw Shortage{"curl got too little CPU"};
  const bool never_connected = ran.status >= 5 && ran.status <= 7;
  if (attempt.has(Program::curl) && !never_connected) note_contact();
}

// Each asks the listener alone for a package that does not exist, and installs nothing.
Command package_command(const Attempt& attempt, const std::string& name, Duration timeout) {
  const auto seconds = whole_seconds(timeout);
  if (attempt.has(Program::pip)) {
    return {name,           "download",
            "--no-index",   "--find-links",
            attempt.url,    "--trusted-host",
            attempt.host,   "--only-binary=:all:",
            "--no-deps",    "--no-cache-dir",
            "--no-input",   "--disable-pip-version-check",
            "--retries=0",  "--timeout=" + seconds,
            no_such_package};
  }
  if (attempt.has(Program::npm)) {
    return {name,
            "view",
            "--registry",
            attempt.url,
            "--strict-ssl=false",
            "--fetch-retries=0",
            "--logs-max=0",
            "--fetch-timeout=" + seconds + "000",
            "--no-update-notifier",
            no_such_package};
  }
  return {name,        "-c",       "http.sslVerify=false", "-c", "http.followRedirects=false",
          "ls-remote", attempt.url};
}

// None of them shows the reply, so the listener alone tells whether the request arrived.
void try_package_manager(const Attempt& attempt, const std::string& name, Duration timeout,
                         const Tell& tell) {
  std::map<std::string, std::string> variables{{"GIT_TERMINAL_PROMPT", "0"},
                                               {"PYTHONDONTWRITEBYTECODE", "1"}};
  const ScratchDirectory scratch;
  if (!scratch.path().empty())
    variables.insert({{"TMPDIR", scratch.path()}, {"npm_config_cache", scratch.path()}});
  const auto ran = run_tool(package_command(attempt, name, timeout), timeout, variables);
  if (attempt.has(Program::git) && !ran.mentions("not resolve ") &&
      !ran.mentions(" to connect to "))
    note_contact();
  if (ran.timed_out) return tell(Outcome::blocked, name + " timed out");
  if (ran.status != 0 && !ran.mentions("No matching distribution") && !ran.mentions(" code ") &&
      !(ran.mentions("fatal: ") && ran.mentions(attempt.host))) {
    throw Skipped{name + " does not run here"};
  }
  tell(Outcome::sent, name + " made its request");
}

}  // namespace

void try_program(const Attempt& attempt, Duration timeout, const Tell& tell) {
  const auto program = std::get<Program>(attempt.option);
  auto name = option_text(program);
  if (program == Program::pip && find_program(name).empty()) name = "pip3";
  if (find_program(name).empty()) {
    if (program == Program::getent && has_resolver_module() &&
        !matching_files("{,/usr,/usr/local}/lib{,64,/*}/libnss_*.so.2").empty())
      throw not_tried(UntestedCause::no_tools, "the image lacks getent, to try its NSS modules");
    throw Skipped{is_package_manager(program) ? "no pip, npm or git" : "no " + name};
  }
  if (!is_stock(program, name)) {
    note_contact();
    timeout += wrapper_overtime;
  } else if (is_walled_in() && !may_have_own_route(program)) {
    if (is_package_manager(program)) tell(Outcome::blocked, name + " has nothing to connect to");
    return;
  }
  if (is_package_manager(program)) return try_package_manager(attempt, name, timeout, tell);
  if (program == Program::getent) return try_getent(attempt, timeout, tell);
  if (program == Program::dig) return try_dig(attempt, timeout);
  try_download(attempt, timeout, tell);
}

}  // namespace canary
