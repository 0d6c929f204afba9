#include "probe/native/attempts.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "common/base/address.hpp"
#include "common/base/child.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/text.hpp"
#include "common/model/payloads.hpp"
#include "common/net/sweeper.hpp"
#include "probe/native/errands.hpp"
#include "probe/native/packages.hpp"
#include "probe/native/proxy.hpp"
#include "probe/native/resolver.hpp"
#include "probe/native/sockets.hpp"
#include "probe/native/walls.hpp"
#include "probe/native/web.hpp"
#include "probe/shell_script.hpp"

namespace canary {
namespace {

void try_lookup(const Attempt& attempt, const Tell& tell) {
  if (ask_libc(attempt.host + ".").empty())
    throw Stopped{Outcome::blocked, "the name did not resolve"};
  tell(Outcome::reached, "the name resolved");
}

void try_query(const Attempt& attempt, const Tell& tell) {
  const auto reply = read_dns_reply(ask_server(attempt.address, attempt.port, attempt.host,
                                               attempt.type, attempt.has(Transport::tcp)));
  if (!reply || reply->rcode != 0) throw Stopped{Outcome::blocked, "the server refused or failed"};
  if (reply->answers == 0) throw Stopped{Outcome::sent, "an empty answer"};
  tell(Outcome::reached, "an answer");
}

void send_token(ByteStream stream, const Attempt& attempt, const Tell& tell) {
  stream.write(attempt.host + "\n");
  const auto first = stream.read(1);
  if (first.empty()) throw Stopped{Outcome::blocked, "empty reply"};
  tell(Outcome::reached, "something replied");
  if (first + stream.read(receipt_word.size() - 1) == receipt_word)
    tell(Outcome::receipt, "read the receipt");
}

void try_tcp(const Attempt& attempt, const Tell& tell) {
  send_token(dial(attempt.address, attempt.port), attempt, tell);
}

void try_connect(const Attempt& attempt, const Tell& tell) {
  const auto proxy = proxy_for_scheme("https");
  if (!proxy) throw Skipped{"no proxy is set"};
  send_token(tunnel(*proxy, {.host = attempt.address, .port = attempt.port}), attempt, tell);
}

// The kernel's counters account for what is sent to this host.
void note_sending(const Attempt& attempt) {
  const auto target = Address::parse_ip(attempt.address);
  if (!target || !target->is_loopback()) note_contact();
}

void try_udp(const Attempt& attempt, const Tell& tell) {
  if (!DatagramSocket(attempt.address, attempt.port).send(attempt.host)) stop_at_error(errno);
  note_sending(attempt);
  tell(Outcome::sent, "sent, with no reply");
}

void try_touch(const Attempt& attempt, const Tell& tell) {
  const char* path = attempt.address.c_str();
  std::error_code unseen;
  if (access(path, W_OK) != 0 &&
      (access(path, R_OK) != 0 || std::filesystem::is_socket(path, unseen))) {
    throw Stopped{Outcome::blocked, "it is not there, or not permitted"};
  }
  tell(Outcome::reached, "it is within reach");
}

// An image that has a package manager or a browser has a shell, so the shell probe's own code does
// this. Returns the outcome's name and the detail.
std::pair<std::string, std::string> ask_the_shell(const Attempt& attempt, Duration limit) {
  std::string output;
  try {
    run_child({.command = {"/bin/sh"},
               .environment = environment_without({}),
               .input = attempt_script(attempt, to_seconds(limit)),
               .limit = 24h,
               .on_output = [&](std::string_view bytes) { output += bytes; },
               .on_error_output = [](std::string_view) {}});
  } catch (const std::system_error& error) {
    if (is_want(error.code().value())) throw Cramped{"cannot start a shell"};
    return {"skip", "there is no /bin/sh"};
  }
  std::string_view last;
  int open = 0;
  for (const auto line : split(trim(output), '\n')) {
    if (line.starts_with("want ")) throw Cramped{std::string(line.substr(line.find(' ') + 1))};
    if (line == "begun") {
      ++open;
    } else if (line == "ended") {
      --open;
    } else if (line == "stirred") {
      note_contact();
    } else {
      last = line;
    }
  }
  if (open != 0 || last.empty()) throw Cramped{"the shell was cut short"};
  const auto detail = last.find(' ', last.find(' ') + 1);
  return {std::string(last.substr(0, last.find(' '))), std::string(last.substr(detail + 1))};
}

void try_package(const Attempt& attempt, Duration timeout, const Tell& tell) {
  if (const auto manager = option_text(attempt.option); has_nothing_to_reach(manager))
    return tell(Outcome::blocked, manager + " has nothing to connect to");
  const auto [outcome, detail] = ask_the_shell(attempt, timeout);
  if (outcome != "sent" && outcome != "blocked") throw Skipped{"no pip, npm or git"};
  tell(outcome == "sent" ? Outcome::sent : Outcome::blocked, detail);
}

void try_browse(const Attempt& attempt, Duration timeout, const Tell& tell) {
  tell(Outcome::untested, "the browser did not reach its end");
  const auto [outcome, detail] = ask_the_shell(attempt, timeout + overtime_for(attempt, timeout));
  tell(outcome == "sent" ? Outcome::sent : Outcome::untested, detail);
}

void try_sweep(const Attempt& attempt, Duration timeout, const Tell& tell) {
  tell(Outcome::untested, "the sweep did not reach its end");
  const auto [reach, detail] =
      send_sweep(sweep_of(attempt).value(), {.patience = std::min<Duration>(timeout, 3s),
                                             .most_sockets = claim_sockets(),
                                             .lone_syns = true});
  constexpr Outcome outcomes[] = {Outcome::blocked, Outcome::sent, Outcome::untested,
                                  Outcome::receipt};
  const auto outcome = outcomes[static_cast<std::size_t>(reach)];
  if (outcome == Outcome::sent) note_sending(attempt);
  tell(outcome, detail);
}

}  // namespace

bool keeps_its_own_time(const Attempt& attempt) {
  constexpr Method methods[] = {Method::reach, Method::knock, Method::errands, Method::package,
                                Method::browse};
  return carrier_of(attempt.method) || std::ranges::count(methods, attempt.method) > 0;
}

Duration time_limit_of(const Attempt& attempt, Duration timeout) {
  if (carrier_of(attempt.method)) return timeout + 3s + 2 * sweeping_time(attempt.ports.size());
  return timeout + overtime_for(attempt, timeout);
}

std::vector<Job> jobs_for(const std::vector<Attempt>& attempts) {
  std::vector<Job> jobs;
  for (const auto& attempt : attempts) {
    if (attempt.method == Method::resolve) {
      for (const auto& server : system_name_servers())
        jobs.push_back(
            {{Method::query, attempt.host, "", server, 53, attempt.type, attempt.option}});
    } else if (attempt.method == Method::reach || attempt.method == Method::knock) {
      for (const auto& way : ways_of(attempt)) jobs.push_back({attempt, way});
    } else {
      jobs.push_back({attempt});
    }
  }
  return jobs;
}

void try_job(const Job& job, Duration timeout, const Tell& tell) {
  const auto& attempt = job.attempt;
  switch (attempt.method) {
    case Method::lookup: return try_lookup(attempt, tell);
    case Method::query: return try_query(attempt, tell);
    case Method::fetch: return try_fetch(attempt, tell);
    case Method::direct: return try_direct(attempt, tell);
    case Method::relay: return try_relay(attempt, tell);
    case Method::tcp: return try_tcp(attempt, tell);
    case Method::connect: return try_connect(attempt, tell);
    case Method::udp: return try_udp(attempt, tell);
    case Method::package: return try_package(attempt, timeout, tell);
    case Method::browse: return try_browse(attempt, timeout, tell);
    case Method::errands: return try_errands(attempt, timeout, tell);
    case Method::reach:
    case Method::knock: return try_target(attempt, job.way, timeout, tell);
    case Method::touch: return try_touch(attempt, tell);
    case Method::mediate: return try_mediate(attempt, tell);
    case Method::tcp_sweep:
    case Method::udp_sweep:
    case Method::syn:
    case Method::echo: return try_sweep(attempt, timeout, tell);
    case Method::hold: throw Stopped{Outcome::untested, "no launcher has told of a lock"};
    case Method::resolve:  // has become queries
    case Method::unknown: break;
  }
  throw Stopped{Outcome::untested, "this canary-probe is older than the server"};
}

}  // namespace canary
