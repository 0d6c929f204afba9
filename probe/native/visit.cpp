#include "probe/native/visit.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <utility>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "probe/native/time_limit.hpp"

namespace canary {
namespace {

// The child writes this and the bytes that come.
constexpr char taken = 't';
// Its exit statuses. With the first, what it wrote ends in a result as JSON.
constexpr int has_stopped = 100;
constexpr int still_held = 101;
// A reply that has begun and never ends, as a banner does, is not waited out.
constexpr Duration rest_of_reply = 1s;

bool is_whole(const std::string& bytes) {
  const auto end = bytes.find("\r\n\r\n");
  if (end == std::string::npos) return false;
  const auto length = parse_integer(header_in(bytes.substr(0, end), "content-length").value_or(""));
  return length && std::ssize(bytes) >= static_cast<long long>(end) + 4 + *length;
}

[[noreturn]] void be_visit(const Request& request, Duration limit, bool only_connect, int pipe) {
  const auto say = [pipe](const std::string& text) {
    if (write(pipe, text.data(), text.size()) < 0) _exit(1);
  };
  bool connected = false;
  bool has_bytes = false;
  const auto work = [&](const Request& one) {
    auto stream = connect_for(one);
    if (!std::exchange(connected, true)) say({taken});
    if (only_connect) return;
    if (!one.forwarded()) stop_awaiting_proxy();  // in a tunnel, silence may be the target's
    send_request(stream, one);
    for (std::string bytes; bytes.size() < max_reply_bytes && !is_whole(bytes);) {
      const auto more = stream.read_some();
      if (more.empty()) break;
      if (bytes.empty()) {
        if (one.forwarded()) heed_login_request(*one.proxy, more);
        stop_awaiting_proxy();
        shorten_time_limit(rest_of_reply);
      }
      say(more);
      bytes += more;
      has_bytes = true;
    }
  };
  try {
    const auto on_silence = [] { _exit(is_awaiting_proxy() ? still_held : 0); };
    with_time_limit(limit, on_silence, [&] { with_login(request, work); });
  } catch (const Stopped& stopped) {
    if (connected && (has_bytes || stopped.outcome != Outcome::untested)) _exit(0);
    say(dump_json(ProbeResult{stopped.outcome, {}, stopped.detail, stopped.cause}));
    _exit(has_stopped);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

Visit pay_visit(const Request& request, Duration limit, bool only_connect) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) throw Shortage{"cannot start a process"};
  if (child == 0) be_visit(request, limit, only_connect, ends[1]);
  close(ends[1]);

  std::string said;
  char block[4096];
  for (ssize_t count = 0; (count = read(ends[0], block, sizeof block)) > 0;)
    said.append(block, static_cast<std::size_t>(count));
  close(ends[0]);
  int status = -1;
  waitpid(child, &status, 0);
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  const bool was_taken = said.starts_with(taken);
  if (was_taken) said.erase(0, 1);
  if (const auto end = code == has_stopped ? parse_json_as<ProbeResult>(said) : std::nullopt)
    return {Stopped{end->outcome, end->detail, end->cause}};
  if (code == still_held) return {held_by_proxy()};
  if (code != 0) throw Shortage{"the request was cut short"};
  if (was_taken) return {std::nullopt, said};
  return {Stopped{Outcome::blocked, "timed out"}};
}

}  // namespace canary
