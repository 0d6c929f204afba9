#include "probe/engine/attachment.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/base/child.hpp"
#include "common/base/files.hpp"
#include "common/model/verdict/verdict.hpp"

namespace canary {

void end_with_input() {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  const Descendants descendants;
  const pid_t child = fork();
  if (child < 0) throw_errno("cannot start a process");
  if (child == 0) return;

  constexpr int tick_ms = 500;
  int status = -1;
  for (pid_t ended = 0; ended != child;) {
    pollfd input{STDIN_FILENO, POLLRDHUP, 0};
    // The child goes first, since it would report an attempt that was killed as blocked.
    if (ended <= 0 && poll(&input, 1, tick_ms) > 0) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      status = 0;
      break;
    }
    ended = waitpid(-1, &status, WNOHANG);
  }
  descendants.end();
  // A container's first process may never reap them.
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : exit_error);
}

}  // namespace canary
