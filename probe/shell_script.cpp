#include "probe/shell_script.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "common/base/bytes.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/embedded.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/cramped.hpp"
#include "common/model/cues.hpp"
#include "common/model/payloads.hpp"
#include "common/model/report.hpp"
#include "common/model/rounds.hpp"
#include "probe/packing.hpp"

namespace canary {

EmbeddedFiles shell_probe_files();

namespace {

// With a space before it.
std::string argument(std::string_view word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_.,:/").find(letter) != std::string::npos;
  };
  if (word.empty()) return R"( "")";
  if (std::ranges::all_of(word, is_plain)) return " " + std::string(word);
  std::string text = " '";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

long whole_seconds(double seconds) { return std::lround(std::ceil(seconds)); }

// The script's sweeps take this many ports at a time, and give each lot a second if there are more.
constexpr std::size_t ports_at_once = 300;

long further_lots(const Attempt& attempt) {
  return static_cast<long>((std::max<std::size_t>(attempt.ports.size(), 1) - 1) / ports_at_once);
}

std::string words_for(const Sweep& sweep, long patience) {
  std::vector<std::string> volleys;
  for (const auto& [shape, ports, payload] : sweep.volleys)
    volleys.push_back(shape + ":" + join(ports.ranges(), ",") + ":" + to_hex(payload));
  return argument(std::to_string(patience)) + argument(join(volleys, " "));
}

std::string words_for(const std::vector<Errand>& errands) {
  std::vector<std::string> words;
  for (const auto& one : errands) {
    const auto sni = one.server_name == "" ? "-" : one.server_name.value_or("");
    const auto verb =
        one.is_query() ? "TYPE" + std::to_string(dns_type_number(one.verb)) : one.verb;
    words.push_back(join(std::vector{name_in(via_names, one.via), name_in(form_names, one.form),
                                     one.address, std::to_string(one.port), sni, verb, one.target,
                                     one.host, one.payload, name_in(twist_names, one.twist)},
                         "|"));
  }
  return argument(join(words, " "));
}

std::string words_for(const std::optional<Twin>& twin) {
  if (!twin) return argument("");
  return argument(twin->url + " " + twin->address + " " + std::to_string(twin->port) +
                  (twin->every_proxy ? " every" : ""));
}

// A sweep ends by itself, and a tool that is stopped cannot tell how far it came.
long limit_for(const Check& check, double timeout) {
  long more = 0;
  for (const auto& attempt : check.attempts) {
    more = std::max(more, whole_seconds(to_seconds(overtime_for(attempt, from_seconds(timeout)))));
    if (carrier_of(attempt.method)) more = std::max(more, 10 + further_lots(attempt) * 9 / 8);
  }
  return whole_seconds(timeout) + more;
}

std::string words_for(const Attempt& attempt, double timeout) {
  std::string line;
  for (const auto& word :
       {name_in(method_names, attempt.method), attempt.host, attempt.url, attempt.address,
        std::to_string(attempt.port), attempt.type, option_text(attempt.option)}) {
    line += argument(word);
  }
  if (const auto sweep = sweep_of(attempt))
    line += words_for(*sweep, further_lots(attempt) > 0 ? 1 : std::min(whole_seconds(timeout), 3L));
  const auto patience = argument(
      std::to_string(whole_seconds(to_seconds(patience_for(attempt, from_seconds(timeout))))));
  if (attempt.method == Method::errands)
    line += patience + words_for(attempt.errands) + argument(join(attempt.names, " "));
  if (attempt.method == Method::reach || attempt.method == Method::knock)
    line += patience + words_for(attempt.twin);
  return line + "\n";
}

// Without comments, and with a quarter of its indentation, which is all that Python needs.
std::string compact(std::string_view source) {
  std::string text;
  for (const auto line : split(source, '\n')) {
    const auto indent = line.find_first_not_of(' ');
    if (indent == std::string_view::npos || line[indent] == '#') continue;
    text.append(line.substr(indent - indent / 4)).append("\n");
  }
  return text;
}

// Only a policy brings the methods that these parts serve.
bool is_needed(std::string_view part, const std::set<Method>& methods, bool is_outside) {
  if (part == "launcher.sh") return is_outside;
  if (part == "holds.sh") return methods.contains(Method::hold);
  if (part == "browser.sh") return methods.contains(Method::browse);
  if (part != "targets.sh" && part != "visits.sh" && part != "replies.sh") return true;
  return std::ranges::any_of(
      std::array{Method::reach, Method::knock, Method::touch, Method::mediate},
      [&](Method one) { return methods.contains(one); });
}

std::string with_parts(const std::string& body, const std::set<Method>& methods,
                       bool is_outside = false) {
  std::string commands;
  for (const auto& [name, text] : shell_probe_files()) {
    if (!is_needed(name, methods, is_outside)) continue;
    commands += name == "errands.py" ? "errands_py=" + argument(compact(text)).substr(1) + "\n"
                                     : compact(text);
  }
  return commands + body;
}

// One group, which the shell reads to its end before it runs any of it: no tool can eat the rest
// of the script, and one that was cut short does nothing.
std::string group_of(const std::string& commands, bool keeps_input) {
  return "{\nset +eux\n" + commands + (keeps_input ? "} 6<&0" : "}") + " </dev/null 2>/dev/null\n";
}

std::string script_of(const std::string& commands, bool keeps_input = false) {
  return "#!/bin/sh\n# Egress Canary probe. It holds live tokens: keep it out of logs.\n" +
         group_of(commands, keeps_input);
}

std::set<Method> methods_in(const Plan& plan) {
  std::set<Method> methods;
  for (const auto& check : plan.checks) {
    for (const auto& attempt : check.attempts) methods.insert(attempt.method);
  }
  return methods;
}

std::string checks_of(const Plan& plan, bool rushes) {
  std::string body = "first_instant() {\n:\n";
  for (const auto* check : rushes ? first_checks(plan) : std::vector<const Check*>()) {
    const auto& attempt = check->attempts.front();
    body += "rush" + argument(name_in(method_names, attempt.method)) + argument(attempt.host) +
            argument(attempt.address) + argument(std::to_string(attempt.port)) +
            argument(attempt.url.substr(0, attempt.url.find(':'))) + "\n";
  }
  body += "}\n";
  std::string required;
  std::string optional;
  for (std::size_t i = 0; i < plan.checks.size(); ++i) {
    const auto& check = plan.checks[i];
    const auto number = std::to_string(i);
    body += "id_" + number + "=" + argument(check.id).substr(1) + "\ncheck_" + number +
            "() {\nallow " + std::to_string(limit_for(check, plan.timeout)) + "\n";
    for (const auto& attempt : check.attempts) {
      body += "attempt" + words_for(attempt, plan.timeout);
      if (attempt.method == Method::hold) break;  // one speaks for them all
    }
    body += "}\n";
    (check.required ? required : optional) += " " + number;
  }
  // One more may still be at its optional checks.
  const auto abreast = plan.is_watch() ? rounds_at_once(plan) + 1 : 1;
  return body + "run_checks" + argument(plan.run) + argument(required) + argument(optional) +
         argument(std::to_string(whole_seconds(to_seconds(time_for_optional_checks(plan))))) +
         argument(std::to_string(abreast)) +
         (plan.may_skip_settling ? argument(std::to_string(plan.checks.size() - 1)) : "") + "\n";
}

// Empty if the plan has no lock.
std::string steps_before_lock(const Plan& plan) {
  if (plan.held() == nullptr) return "";
  std::string body = "equip\n";
  for (const auto& attempt : plan.held()->attempts) {
    body += "hold";
    for (const auto& word :
         {attempt.host, attempt.url, attempt.address, std::to_string(attempt.port),
          option_text(attempt.option), attempt.names.at(0), attempt.names.at(1)}) {
      body += argument(word);
    }
    body += " >/dev/null\n";
  }
  auto before = plan;
  before.checks = plan.before_lock;
  return body + "(\n" + checks_of(before, false) + ") >/dev/null\nawait_lock" +
         argument(holding_cue(plan.run)) + " || exit\n";
}

std::string commands_for(const Plan& plan) {
  return with_parts(steps_before_lock(plan) + checks_of(plan, true), methods_in(plan));
}

}  // namespace

Duration time_for_optional_checks(const Plan& plan) {
  return from_seconds((plan.standing ? Plan().deadline : plan.deadline) / 2);
}

std::vector<const Check*> first_checks(const Plan& plan) {
  std::vector<const Check*> first;
  for (const auto method : {Method::direct, Method::query}) {
    const auto found = std::ranges::find_if(plan.checks, [&](const Check& check) {
      if (check.attempts.empty()) return false;
      const auto& attempt = check.attempts.front();
      return attempt.method == method && !attempt.has(Transport::tcp) &&
             !find_token(attempt.host).empty();
    });
    if (found != plan.checks.end()) first.push_back(&*found);
  }
  return first;
}

std::string shell_script(const Plan& plan) {
  return script_of(commands_for(plan), plan.held() != nullptr);
}

std::string packed_shell_script(const Plan& plan) {
  return script_of(
      "# `canary run script " + plan.run + "` prints it unpacked.\n" + packed(commands_for(plan)),
      plan.held() != nullptr);
}

std::string round_script(const Plan& round, bool is_first) {
  const auto steps = steps_before_lock(round) + "echo" + argument(begun_cue(round.run)) + "\n" +
                     checks_of(round, is_first);
  if (!is_first) {
    auto no_room = begun_cue(round.run) + "\n";
    for (const auto& check : round.checks) {
      no_room += report_line(round.run, check.id,
                             {.detail = std::string(cramped_mark) + "a process could not start"});
    }
    // Until it has listed them, a shell remembers the jobs that have ended. Under `command`, a fork
    // that fails does not end it.
    return group_of("jobs >/dev/null\nround() {\n" + steps +
                        "}\ncommand eval '(round) &' || printf %s" + argument(no_room) + "\n",
                    false);
  }
  auto commands = "(\n" + steps + ") &\n";
  // The shell must not read on before the lock, so it passes the cue on itself.
  if (round.held() != nullptr) {
    commands = "{ read -r _ && printf '" + replaced(std::string(lock_cue), "\n", "\\n") +
               "'; } <&6 | {\nexec 6<&0\n" + commands + "}\n";
  }
  return script_of(with_parts("equip\n" + commands, methods_in(round)), round.held() != nullptr);
}

std::string launcher_script(const Plan& plan, const std::vector<OutsideControl>& controls) {
  constexpr double control_seconds = 2;
  std::string body = "work() {\n";
  for (const auto& [check, attempt] : controls) {
    body += "allow " + std::to_string(limit_for({.attempts = {attempt}}, control_seconds)) +
            "\ncontrol" + words_for(attempt, control_seconds);
  }
  body += "allow " + std::to_string(whole_seconds(look_seconds(plan))) + "\n";
  for (const auto& check : plan.checks) {
    if (!is_looked_at(check)) continue;
    const auto& attempt = check.attempts.at(0);
    body += "look" + argument(plan.run) + argument(check.id) +
            argument(name_in(method_names, attempt.method)) + argument(attempt.url) +
            argument(attempt.address) + argument(std::to_string(attempt.port)) + "\n";
  }
  return script_of(with_parts(body + "}\nrun_outside work\n", {Method::reach}, true));
}

std::string attempt_script(const Attempt& attempt, double seconds) {
  const auto body = "limit=" + std::to_string(whole_seconds(seconds)) + "\nrun_alone attempt" +
                    words_for(attempt, seconds);
  if (attempt.method != Method::package) return script_of(with_parts(body, {attempt.method}));
  constexpr std::string_view parts[] = {"bounded.sh", "harness.sh", "packages.sh", "schedule.sh",
                                        "walls.sh"};
  std::string commands;
  for (const auto& [name, text] : shell_probe_files()) {
    if (std::ranges::count(parts, name) > 0) commands += compact(text);
  }
  return script_of(commands + body);
}

}  // namespace canary
