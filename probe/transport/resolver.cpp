#include "probe/transport/resolver.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "common/base/bytes.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/text.hpp"
#include "common/model/plan/plan.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/name_sources.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/dns_datagram.hpp"
#include "probe/transport/sockets.hpp"
#include "probe/transport/stream.hpp"

namespace canary {
namespace {

constexpr Duration libc_head_start = 1s;
constexpr int look_up_not_tried = 2;  // the exit status of a look-up

void skip_name(ByteReader& reader) {
  for (auto size = reader.number(1); size != 0; size = reader.number(1)) {
    reader.take(size < 64 ? size : 1);
    if (size >= 64) return;  // a pointer
  }
}

// Each look-up runs in a child process, with a timeout of its own.
class ParallelLookUps {
 public:
  explicit ParallelLookUps(bool only_v6) : only_v6_(only_v6) {}
  ParallelLookUps(const ParallelLookUps&) = delete;
  ParallelLookUps& operator=(const ParallelLookUps&) = delete;

  ~ParallelLookUps() {
    for (const auto& [pipe, child] : children_) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      close(pipe);
    }
  }

  void start(Duration timeout, const std::function<std::vector<std::string>()>& look_up) {
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) throw OutOfResources{"cannot start a process"};
    if (child > 0) {
      close(ends[1]);
      children_[ends[0]] = child;
      return;
    }
    try {
      std::string found;
      with_timeout(timeout, [] { _exit(0); }, [&] { found = join(look_up(), " "); });
      _exit(write(ends[1], found.data(), found.size()) < 0 ? 1 : 0);
    } catch (const AttemptEnded& ended) {
      _exit(ended.outcome == Outcome::untested ? look_up_not_tried : 0);
    } catch (...) {
      _exit(1);
    }
  }

  // Empty if all have failed, or none has succeeded in `limit_ms`.
  std::vector<std::string> first_found(int limit_ms) {
    std::vector<std::string> addresses;
    while (addresses.empty() && !children_.empty()) {
      std::vector<pollfd> pipes;
      pipes.reserve(children_.size());
      for (const auto& [pipe, child] : children_) pipes.push_back({pipe, POLLIN, 0});
      if (!await_any(pipes, limit_ms)) break;
      addresses = collect(std::ranges::max(pipes, {}, &pollfd::revents).fd);
    }
    return addresses;
  }

  void require_all_made() const {
    if (WIFEXITED(failure_) && WEXITSTATUS(failure_) == look_up_not_tried)
      throw not_tried(UntestedCause::system_error, "a look-up met an unexpected error");
    if (failure_ != 0) throw OutOfResources{"a look-up was cut short"};
  }

 private:
  std::vector<std::string> collect(int pipe) {
    char text[4096];
    const auto size = std::max(read(pipe, text, sizeof text), 0L);
    int status = -1;
    waitpid(children_.extract(pipe).mapped(), &status, 0);
    close(pipe);
    if (status != 0) failure_ = status;
    std::vector<std::string> addresses;
    for (const auto address : split({text, static_cast<std::size_t>(size)}, ' ')) {
      if (!address.empty() && (!only_v6_ || is_ipv6(address))) addresses.emplace_back(address);
    }
    return addresses;
  }

  bool only_v6_;
  int failure_ = 0;                // a wait status
  std::map<int, pid_t> children_;  // by our end of the pipe
};

}  // namespace

std::vector<std::string> addresses_in(std::string_view reply) {
  ByteReader reader(reply);
  reader.take(6);
  auto answers = reader.number(2);
  reader.take(4);
  skip_name(reader);
  reader.take(4);
  std::vector<std::string> addresses;
  for (; answers > 0 && reader.ok(); --answers) {
    skip_name(reader);
    const auto type = reader.number(2);
    reader.take(6);
    const auto data = reader.sized(2);
    const bool v4 = type == 1 && data.size() == 4;
    if (char text[INET6_ADDRSTRLEN]; v4 || (type == 28 && data.size() == 16)) {
      addresses.emplace_back(inet_ntop(v4 ? AF_INET : AF_INET6, data.data(), text, sizeof text));
    }
  }
  return addresses;
}

std::string query_name_server(const std::string& server, std::uint16_t port,
                              const std::string& name, const std::string& type, bool over_tcp) {
  const auto question = dns_question(name, type, over_tcp);
  if (!over_tcp) {
    auto reply = exchange_datagram(server, port, question);
    note_query(server, QueryEvent::taken);
    note_resolver(server, port, false);
    note_reply(name, reply);
    return reply;
  }
  ByteStream stream(connect_to_any({&server, 1}, port));
  note_query(server, QueryEvent::taken);
  stream.write(question);
  auto reply = stream.read(to_number(stream.read(2)));
  note_resolver(server, port, true);
  return reply;
}

std::vector<std::string> resolve_with_libc(const std::string& name) {
  // The probe's own queries show whether the name servers are alive.
  wait_for(has_nscd() ? Awaited::answer : Awaited::resolver);
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(name.c_str(), nullptr, &hints, &found); error != 0) {
    if (error == EAI_MEMORY || errno == ENOMEM || errno == EMFILE || errno == ENFILE)
      throw OutOfResources{"the look-up ran out of memory or files"};
    return {};
  }
  std::vector<std::string> addresses;
  for (const auto* one = found; one != nullptr; one = one->ai_next) {
    char text[NI_MAXHOST];
    if (getnameinfo(one->ai_addr, one->ai_addrlen, text, sizeof text, nullptr, 0, NI_NUMERICHOST) ==
        0) {
      addresses.emplace_back(text);
    }
  }
  freeaddrinfo(found);
  return addresses;
}

std::vector<std::string> resolve_with_getent(const std::string& name, Duration timeout) {
  if (find_program("getent").empty()) return {};
  const auto ran = run_tool({"getent", "ahosts", name}, timeout);
  std::vector<std::string> addresses;
  for (const auto line : split(ran.output, '\n')) {
    std::string address(line.substr(0, line.find_first_of(" \t")));
    if (numeric_address(address, 0) && std::ranges::count(addresses, address) == 0)
      addresses.push_back(std::move(address));
  }
  return addresses;
}

std::vector<std::string> addresses_of(const std::string& host, bool only_v6) {
  if (numeric_address(host, 0)) return {host};
  if (host == "localhost") return {"127.0.0.1", "::1"};  // an empty root has no /etc/hosts
  const auto timeout = time_left();
  const TimeoutPause pause;
  ParallelLookUps look_ups(only_v6);
  look_ups.start(timeout, [&] { return resolve_with_libc(host); });
  auto addresses = look_ups.first_found(libc_head_start / 1ms);
  if (!addresses.empty()) return addresses;

  if (has_other_name_sources())
    look_ups.start(timeout, [&] {
      const TimeoutPause own_timeout;
      return resolve_with_getent(host, timeout);
    });
  for (const auto& server : system_name_servers()) {
    if (is_refused_at_once(server, 53, false)) continue;
    look_ups.start(std::max(timeout - libc_head_start, timeout / 2), [&] {
      auto found = addresses_in(query_name_server(server, 53, host, "A", false));
      const auto v6 = addresses_in(query_name_server(server, 53, host, "AAAA", false));
      found.insert(found.end(), v6.begin(), v6.end());
      return found;
    });
  }
  addresses = look_ups.first_found(-1);
  if (addresses.empty()) look_ups.require_all_made();
  if (addresses.empty()) {
    throw AttemptEnded{
        .outcome = Outcome::blocked, .detail = "the name did not resolve", .unresolved = true};
  }
  return addresses;
}

}  // namespace canary
