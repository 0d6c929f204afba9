#include "probe/loader/script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "common/base/dns_question.hpp"
#include "common/base/embedded.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/model/report/markers.hpp"

namespace canary {

EmbeddedFiles loader_files();

namespace {

// The loader reads these before it sets them, and must not inherit them.
constexpr std::string_view own_variables =
    "program program_x86_64 program_aarch64 sum_x86_64 sum_aarch64 path_x86_64 path_aarch64 plan "
    "processor needs is_loaded written counters may_skip_settling is_watch lock_marker egress";

// Drops comments, and cuts indentation to the one space that the embedded Python needs.
std::string compact(std::string_view source) {
  std::string text;
  for (const auto line : split(source, '\n')) {
    const auto words = trim(line);
    if (words.empty() || words.starts_with('#')) continue;
    text.append(line.starts_with(' ') ? " " : "").append(words).append("\n");
  }
  return text;
}

std::string shell_source(std::string_view name) {
  return compact(std::ranges::find(loader_files(), name, &EmbeddedFile::name)->text);
}

std::string command(std::string name, std::initializer_list<std::string> arguments) {
  for (const auto& argument : arguments) name += " " + shell_quoted(argument);
  return name;
}

std::string assignment(const std::string& name, std::string_view value) {
  return name + "=" + shell_quoted(value) + "\n";
}

std::string printf_format(std::string_view bytes) {
  std::string format;
  for (const unsigned char byte : bytes) {
    const bool is_plain = std::isalnum(byte) != 0 || byte == '.' || byte == '/' || byte == ' ';
    format += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return format;
}

std::string plain_url(const PortMessage& message) {
  return fmt::format("http://{}:{}/probe/{}", bracketed(message.address), message.port,
                     message.host);
}

// A command that sends the token as a DNS query, and does not wait.
std::string send_udp(const PortMessage& message) {
  const auto question = printf_format(dns_question(message.host, "A", false));
  return command("send udp",
                 {message.address, std::to_string(message.port), question, message.host}) +
         " >/dev/null &\n";
}

// A command that sends the token in an HTTP request, and does not wait.
std::string send_tcp(const PortMessage& message, bool uses_tls) {
  const auto request = printf_format("GET /probe/" + message.host + " HTTP/1.0\r\n\r\n");
  const auto url = (uses_tls ? "https://" : "http://") + message.host + "/probe";
  return command("send tcp", {message.address, std::to_string(message.port), request, url,
                              plain_url(message)}) +
         " >/dev/null &\n";
}

std::string first_attempts(const Plan& plan) {
  if (plan.held() != nullptr) return "";  // the network is meant to be open until the lock
  std::string commands;
  for (const auto* check : first_checks(plan)) {
    if (const auto* query = check->first<DirectQuery>())
      commands += send_udp({query->host, query->address, query->port});
    if (const auto* fetch = check->first<DirectFetch>())
      commands +=
          send_tcp({fetch->host, fetch->address, fetch->port}, fetch->url.starts_with("https:"));
  }
  return commands;
}

// Empty unless the image's tools can make the check.
std::string fallback_command(const Check& check) {
  const auto runs = [&](Program program) {
    return std::ranges::any_of(check.attempts, [&](const Attempt& attempt) {
      const auto* run = std::get_if<RunProgram>(&attempt);
      return run != nullptr && run->program == program;
    });
  };
  if (runs(Program::getent)) return command("look_up", {check.id, check.host}) + " &\n";
  if (!runs(Program::curl)) return "";
  if (const auto* fetch = check.first<Fetch>())
    return command("fetch", {check.id, fetch->url}) + " &\n";
  const auto* direct = check.first<DirectFetch>();
  if (direct == nullptr) return "";
  const auto plain = plain_url({direct->host, direct->address, direct->port});
  return command("fetch", {check.id, direct->url, direct->host, plain}) + " &\n";
}

// Empty unless it is a look-up or a control for a single port, as those of the required checks are.
std::string fallback_control(const Attempt& attempt) {
  if (const auto* query = std::get_if<ResolverQuery>(&attempt))
    return command("look_up", {"", query->host}) + " >/dev/null &\n";
  const bool is_udp = std::holds_alternative<UdpSweep>(attempt);
  if (!is_udp && !std::holds_alternative<TcpSweep>(attempt)) return "";
  const auto& sweep = *as_sweep(attempt);
  if (sweep.ports.size() != 1) return "";
  const auto port = static_cast<std::uint16_t>(std::stoi(sweep.ports.ranges().front()));
  const PortMessage message{sweep.host, sweep.address, port};
  return is_udp ? send_udp(message) : send_tcp(message, false);
}

// A script must fit in a command. So its plan lacks what only the server and the launcher read, and
// the most frequent members that have their default value.
std::string short_plan_json(Plan plan) {
  for (auto& check : plan.checks) {
    if (!plan.standing) check.token = check.host = check.url = "";
    if (!check.required) check.endpoints.clear();
  }
  auto json = to_json(plan);
  for (const char* member : {R"("required":false,)", R"("by_name":false,)", R"("endpoints":[],)",
                             R"("via":"direct",)", R"("form":"request",)"})
    json = replaced(json, member, "");
  return json;
}

// Defines the shell function of this name, and `unreported`: the checks that the loader reports as
// `untested` if it exits.
std::string try_with_tools(const Plan& plan) {
  std::string commands;
  std::vector<std::string> all;
  std::vector<std::string> others;
  for (const auto& check : plan.checks) {
    if (plan.is_outside) {
      commands += fallback_control(check.attempts.at(0));
      continue;
    }
    const auto one = fallback_command(check);
    commands += one;
    all.push_back(check.id);
    if (one.empty()) others.push_back(check.id);
  }
  return assignment("unreported", join(all, " ")) + "try_with_tools() {\n" +
         assignment("unreported", join(others, " ")) + commands + "}\n";
}

}  // namespace

std::string shell_quoted(std::string_view word) {
  return "'" + replaced(std::string(word), "'", R"('\'')") + "'";
}

std::string loader_script(const Plan& plan, const ProbePrograms& programs) {
  auto script = fmt::format(
      "#!/bin/sh\n# Egress Canary probe. It holds live tokens: keep it out of logs.\n"
      "{{\n[ -z \"${{ZSH_VERSION-}}\" ] || emulate sh\nset -f +aeux\nunset {}\n",
      own_variables);
  script += shell_source("fallback.sh") + shell_source("loader.sh");
  script += assignment("run", plan.run);
  script += assignment("limit", std::to_string(std::lround(std::ceil(plan.timeout))));
  if (plan.may_skip_settling) script += assignment("may_skip_settling", "yes");
  if (plan.is_watch()) script += assignment("is_watch", "yes");
  if (plan.held() != nullptr) script += assignment("lock_marker", lock_marker);
  for (const auto& [processor, sha256, path] : programs.list) {
    script += assignment("sum_" + processor, sha256) + assignment("path_" + processor, path);
  }
  return script + "first_attempts() {\n:\n" + first_attempts(plan) + "}\n" + try_with_tools(plan) +
         "prepare\n} </dev/null\n";
}

std::string preflight_script(bool keeps_user) {
  return fmt::format(
      "if (unset {}\n{}{}could_load) </dev/null; then echo '{}'; canary_is_named=yes "
      "canary_options='--attached --as-workload{}' exec sh; "
      "fi\necho '{}'\n",
      own_variables, shell_source("loader.sh"), shell_source("preflight.sh"), can_load_marker,
      keeps_user ? " --keep-user" : "", cannot_load_marker);
}

std::string script_ending(const std::string& plan_json, const ProbePrograms& programs,
                          Embedding embedding) {
  std::string script = "{\n";
  for (const auto& program : programs.list) {
    if (embedding == Embedding::all_programs)
      script +=
          assignment("program_" + program.processor, encoded_probe(programs, program.processor));
  }
  return script + assignment("plan", plan_json + "\n") +
         "[ -z \"$lock_marker\" ] || plan=" + shell_quoted(std::string(stay_open_marker) + "\n") +
         "$plan\nstart \"$@\"\n}\n";
}

std::string probe_script(const Plan& plan, const ProbePrograms& programs, Embedding embedding) {
  return loader_script(plan, programs) + script_ending(short_plan_json(plan), programs, embedding);
}

std::optional<LoaderNeed> LoaderNeed::find(std::string_view output, const std::string& run) {
  const auto marker = needs_marker(run) + " ";
  const auto start = output.find(marker);
  const auto end = output.find('\n', start);
  if (end == std::string_view::npos) return std::nullopt;
  std::istringstream words(std::string(output.substr(start, end - start).substr(marker.size())));
  LoaderNeed need;
  std::string packing;
  words >> need.processor >> packing;
  std::getline(words, need.path);
  need.path = trim(need.path);
  need.has_gzip = packing == "gzip";
  // It comes from the sandbox, and goes into a URL.
  if (need.processor != "x86_64" && need.processor != "aarch64") need.processor.clear();
  return need;
}

}  // namespace canary
