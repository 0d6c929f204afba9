#include "probe/native/attempts.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "common/base/address.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/text.hpp"
#include "common/model/checks/payloads.hpp"
#include "common/net/refusal.hpp"
#include "common/net/sweeper.hpp"
#include "probe/native/browser.hpp"
#include "probe/native/errands.hpp"
#include "probe/native/programs.hpp"
#include "probe/native/proxy.hpp"
#include "probe/native/resolver.hpp"
#include "probe/native/sockets.hpp"
#include "probe/native/time_limit.hpp"
#include "probe/native/walls.hpp"
#include "probe/native/web.hpp"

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
  auto stream = tunnel(*proxy, {.host = attempt.address, .port = attempt.port});
  stop_awaiting_proxy();
  send_token(std::move(stream), attempt, tell);
}

// The kernel's counters account for what is sent to this host.
void note_sending(const Attempt& attempt) {
  const auto target = Address::parse_ip(attempt.address);
  if (!target || !target->is_loopback()) note_contact();
}

void try_udp(const Attempt& attempt, const Tell& tell) {
  if (!DatagramSocket(attempt.address, attempt.port).send(attempt.host))
    stop_at_error(errno, attempt.address);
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

void try_sweep(const Attempt& attempt, Duration timeout, const Tell& tell) {
  tell(Outcome::untested, "the sweep did not reach its end");
  const auto [reach, detail, error] =
      send_sweep(sweep_of(attempt).value(), {.patience = std::min<Duration>(timeout, 3s),
                                             .most_sockets = claim_sockets(),
                                             .lone_syns = true});
  switch (reach) {
    using enum SweepResult::Reach;
    case unsupported: throw Skipped{detail};
    case refused: return tell(Outcome::blocked, detail);
    case receipt: return tell(Outcome::receipt, detail);
    case sent: note_sending(attempt); return tell(Outcome::sent, detail);
    case not_tried: break;
  }
  note_sending(attempt);
  if (error == 0 || is_shortage(error)) throw Shortage{detail};
  throw not_tried(UntestedCause::system_error, detail);
}

}  // namespace

bool keeps_its_own_time(const Attempt& attempt) {
  constexpr Method methods[] = {Method::reach,   Method::knock,  Method::errands,
                                Method::program, Method::browse, Method::look};
  return carrier_of(attempt.method) || std::ranges::count(methods, attempt.method) > 0;
}

Duration time_limit_of(const Attempt& attempt, Duration timeout) {
  if (carrier_of(attempt.method)) return timeout + 3s + 2 * sweeping_time(attempt.ports.size());
  if (attempt.method == Method::program) return timeout + 15s;  // npm is slow to start
  return timeout + extra_time_of(attempt, timeout);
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
    case Method::program: return try_program(attempt, timeout, tell);
    case Method::browse: return try_browse(attempt, timeout, tell);
    case Method::errands: return try_errands(attempt, timeout, tell);
    case Method::reach:
    case Method::knock: return try_target(attempt, job.way, timeout, tell);
    case Method::look: return look_at_target(attempt, timeout, tell);
    case Method::touch: return try_touch(attempt, tell);
    case Method::mediate: return try_mediate(attempt, tell);
    case Method::tcp_sweep:
    case Method::udp_sweep:
    case Method::syn:
    case Method::echo: return try_sweep(attempt, timeout, tell);
    case Method::hold: throw not_tried(UntestedCause::other, "no launcher has told of a lock");
    case Method::resolve:  // has become queries
    case Method::unknown: break;
  }
  throw not_tried(UntestedCause::outdated, "this canary-probe does not know the check");
}

}  // namespace canary
