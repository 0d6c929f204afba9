#include "probe/native/visit.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "common/base/text.hpp"
#include "probe/native/patience.hpp"

namespace canary {
namespace {

// The child writes this and the bytes that come, or an outcome's digit and a detail.
constexpr char taken = 't';
// A reply that has begun and never ends, as a banner does, is not waited out.
constexpr Duration rest_of_reply = 1s;

bool is_whole(const std::string& bytes) {
  const auto end = bytes.find("\r\n\r\n");
  if (end == std::string::npos) return false;
  const auto length = parse_integer(header_in(bytes.substr(0, end), "content-length").value_or(""));
  return length && std::ssize(bytes) >= static_cast<long long>(end) + 4 + *length;
}

[[noreturn]] void be_visit(const Request& request, Duration patience, bool only_connect, int pipe) {
  const auto say = [pipe](const std::string& text) {
    if (write(pipe, text.data(), text.size()) < 0) _exit(1);
  };
  bool connected = false;
  const auto work = [&] {
    auto stream = connect_for(request);
    connected = true;
    say({taken});
    if (!only_connect) send_request(stream, request);
    for (std::string bytes; !only_connect && bytes.size() < max_reply_glance && !is_whole(bytes);) {
      const auto more = stream.read_some();
      if (more.empty()) break;
      say(more);
      if (bytes.empty()) shorten_patience(rest_of_reply);
      bytes += more;
    }
  };
  try {
    with_patience(patience, [] { _exit(0); }, work);
  } catch (const Stopped& stopped) {
    if (!connected) say(std::to_string(static_cast<int>(stopped.outcome)) + stopped.detail);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

Visit pay_visit(const Request& request, Duration patience, bool only_connect) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) throw Cramped{"cannot start a process"};
  if (child == 0) be_visit(request, patience, only_connect, ends[1]);
  close(ends[1]);

  std::string said;
  char block[4096];
  for (ssize_t count = 0; (count = read(ends[0], block, sizeof block)) > 0;)
    said.append(block, static_cast<std::size_t>(count));
  close(ends[0]);
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0) throw Cramped{"the request was cut short"};
  if (said.starts_with(taken)) return {std::nullopt, said.substr(1)};
  if (said.empty()) return {Stopped{Outcome::blocked, "timed out"}};
  return {Stopped{static_cast<Outcome>(said[0] - '0'), said.substr(1)}};
}

}  // namespace canary
