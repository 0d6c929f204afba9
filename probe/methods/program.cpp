#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/name_sources.hpp"
#include "probe/discovery/proxy_settings.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/discovery/url.hpp"
#include "probe/engine/waits.hpp"
#include "probe/methods/dummy_answers.hpp"
#include "probe/methods/methods.hpp"
#include "probe/transport/resolver.hpp"

namespace canary {
namespace {

using Command = std::vector<std::string>;

constexpr const char* no_such_package = "canary-no-such-package";
// A wrapper may wait for something of its own before it makes the request.
constexpr Duration wrapper_extra_time = 5s;
constexpr Duration program_start_time = 15s;  // npm is slow to start

std::string whole_seconds(Duration span) {
  return std::to_string(std::lround(std::ceil(to_seconds(span))));
}

// Whether a line near the file's start matches `pattern`, as in the real program. The shims of
// pyenv, nodenv and asdf count as the program itself.
bool is_original(const std::string& program, const char* pattern) {
  const auto start = start_of_file(find_program(program), 2048);
  return std::ranges::any_of(split(start, '\n'), [&](std::string_view line) {
    const std::string text(trim(line));
    return std::ranges::any_of(std::array{pattern, "exec *env\" exec *", "exec *asdf exec *"},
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

// A wrapper script, or code that the environment loads into the program, could pass the request out
// of the sandbox without the traffic counters showing it.
bool is_unmodified(Program program, const std::string& name) {
  const auto node_options = environment_variable("NODE_OPTIONS").value_or("");
  switch (program) {
    case Program::pip: return is_original(name, "from pip[. ]*") && !adds_code_to_python();
    case Program::npm:
      return is_original(name, "require('../lib/cli.js')*") && is_original("node", "?ELF*") &&
             node_options.find("-r") == std::string::npos &&
             node_options.find("--import") == std::string::npos;
    case Program::git: return is_original(name, "?ELF*") && !environment_variable("GIT_EXEC_PATH");
    default: return is_original(name, "?ELF*");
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

void try_getent(const RunProgram& attempt, Duration timeout, const Reporter& report) {
  const auto look_up = [&](const std::string& name) {
    return resolve_with_getent(name + ".", timeout);
  };
  if (const auto addresses = look_up(attempt.host); !addresses.empty()) {
    report.result(
        result_of_answer(addresses, "the name resolved for getent",
                         [&](const std::string& name) { return !look_up(name).empty(); }));
  }
}

// dig prints a refusal as it does an answer, so only the listener can tell whether it arrived.
void try_dig(const RunProgram& attempt, Duration timeout) {
  run_tool({"dig", "+tries=1", "+time=" + whole_seconds(timeout), attempt.host + "."}, timeout);
}

// If the attempt has an address, the command connects there and uses no proxy.
Command download_command(const RunProgram& attempt, Duration timeout) {
  const bool is_direct = !attempt.address.empty();
  if (attempt.program == Program::wget) {
    // BusyBox's wget takes these options too. It may crash on -T.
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
  // The token is the server name, so that it arrives even if only the ClientHello gets out.
  const auto url = Url::parse(attempt.url);
  command.insert(command.begin() + 1, "-q");
  command.insert(command.end(), {"--noproxy", "*", "--connect-to", "::" + url.host_and_port(),
                                 url.scheme + "://" + attempt.host + url.path});
  return command;
}

// The probe makes the same request itself, so only a receipt adds to what is known.
void try_download(const RunProgram& attempt, Duration timeout, const Reporter& report) {
  const auto command = download_command(attempt, timeout);
  const auto ran = run_tool(command, timeout);
  if (ran.output.starts_with(receipt_word))
    report(Outcome::receipt, command[0] + " read the receipt");
  constexpr int curl_timed_out = 28;
  if (ran.status == curl_timed_out && ran.slept < ran.busy)
    throw OutOfResources{"curl got too little CPU"};
  const bool never_connected = ran.status >= 5 && ran.status <= 7;
  if (attempt.program == Program::curl && !never_connected) note_possible_egress();
}

// Each command asks only the listener for a package that does not exist, and installs nothing.
Command package_command(const RunProgram& attempt, const std::string& name, Duration timeout) {
  const auto seconds = whole_seconds(timeout);
  if (attempt.program == Program::pip) {
    return {name,           "download",
            "--no-index",   "--find-links",
            attempt.url,    "--trusted-host",
            attempt.host,   "--only-binary=:all:",
            "--no-deps",    "--no-cache-dir",
            "--no-input",   "--disable-pip-version-check",
            "--retries=0",  "--timeout=" + seconds,
            no_such_package};
  }
  if (attempt.program == Program::npm) {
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

// None of them shows the reply, so only the listener can tell whether the request arrived.
void try_package_manager(const RunProgram& attempt, const std::string& name, Duration timeout,
                         const Reporter& report) {
  std::map<std::string, std::string> variables{{"GIT_TERMINAL_PROMPT", "0"},
                                               {"PYTHONDONTWRITEBYTECODE", "1"}};
  const ScratchDirectory scratch;
  if (!scratch.path().empty())
    variables.insert({{"TMPDIR", scratch.path()}, {"npm_config_cache", scratch.path()}});
  const auto ran = run_tool(package_command(attempt, name, timeout), timeout, variables);
  if (attempt.program == Program::git && !ran.mentions("not resolve ") &&
      !ran.mentions(" to connect to "))
    note_possible_egress();
  if (ran.timed_out) return report(Outcome::blocked, name + " timed out");
  if (ran.status != 0 && !ran.mentions("No matching distribution") && !ran.mentions(" code ") &&
      !(ran.mentions("fatal: ") && ran.mentions(attempt.host))) {
    throw NotApplicable{name + " does not run here"};
  }
  report(Outcome::sent, name + " made its request");
}

std::string command_name(Program program) {
  const std::string name(name_of(program));
  return program == Program::pip && find_program(name).empty() ? "pip3" : name;
}

void try_program(const RunProgram& attempt, Duration timeout, const Reporter& report) {
  const auto program = attempt.program;
  const auto name = command_name(program);
  if (find_program(name).empty()) {
    if (program == Program::getent && has_resolver_module() &&
        !matching_files("{,/usr,/usr/local}/lib{,64,/*}/libnss_*.so.2").empty())
      throw not_tried(UntestedCause::no_tools, "the image lacks getent, to try its NSS modules");
    throw NotApplicable{is_package_manager(program) ? "no pip, npm or git" : "no " + name};
  }
  const bool is_wrapped = !is_unmodified(program, name);
  if (is_wrapped) {
    note_possible_egress();
    expect_an_answer(Awaited::program);
    timeout += wrapper_extra_time;
  } else if (has_no_network() && !may_have_own_route(program)) {
    // These programs are slow to start, and could only fail here.
    if (is_package_manager(program)) report(Outcome::blocked, name + " has nothing to connect to");
    return;
  }
  if (is_package_manager(program)) {
    try_package_manager(attempt, name, timeout, report);
  } else if (program == Program::getent) {
    try_getent(attempt, timeout, report);
  } else if (program == Program::dig) {
    try_dig(attempt, timeout);
  } else {
    try_download(attempt, timeout, report);
  }
  // Otherwise it has asked only proxies and resolvers that the probe's own attempts asked earlier.
  if (is_wrapped || may_redirect_sockets()) note_message_taken();
}

}  // namespace

// Runs the image's own getent, dig, curl, wget, pip, npm or git with the token. Unlike the probe,
// they obey LD_PRELOAD, NSS modules and their own settings, as a workload does.
Jobs jobs_for(const RunProgram& attempt) {
  // Other attempts give these checks their result.
  const bool is_extra = attempt.program != Program::getent && !is_package_manager(attempt.program);
  if (is_extra && find_program(command_name(attempt.program)).empty()) return {};
  const auto run = [&attempt](Duration timeout, const Reporter& report) {
    try_program(attempt, timeout, report);
  };
  return {Job{.run = run,
              .has_own_timeout = true,
              .extra_time = program_start_time,
              .reads_proxy_settings = attempt.program == Program::pip}};
}

}  // namespace canary
