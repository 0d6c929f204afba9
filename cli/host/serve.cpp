#include <malloc.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>

#include "cli/host/commands.hpp"
#include "cli/serve/logging.hpp"
#include "cli/serve/server.hpp"
#include "common/base/environment.hpp"
#include "common/base/log.hpp"
#include "common/net/socket.hpp"
#include "launcher/client/local_server.hpp"

namespace canary {
namespace {

constexpr unsigned stop_limit_seconds = 25;

// As sd_notify(3) does, without libsystemd. Does nothing unless NOTIFY_SOCKET is set.
void notify_systemd(std::string_view state) {
  auto path = environment_variable("NOTIFY_SOCKET").value_or("");
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  if (path.front() == '@') path.front() = '\0';  // an abstract name
  path.copy(address.sun_path, path.size());
  const Descriptor client(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sendto(client.get(), state.data(), state.size(), MSG_NOSIGNAL,
         reinterpret_cast<const sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
}

// Many probes on the same machine could keep the listener from running for seconds, which is a gap
// in every open run. It needs a privilege, and leaves alone a priority that the operator has set.
void raise_priority() {
  constexpr int niceness = -10;
  if (getpriority(PRIO_PROCESS, 0) == 0) setpriority(PRIO_PROCESS, 0, niceness);
}

struct Serve {
  static void declare(Syntax& syntax) {
    syntax.footer("With no --config it serves canary.test on loopback. --json makes the log JSON.");
  }

  static int run(const Context& context) {
    const auto config = load_config(context.config);
    set_up_logging(context.json || config.logs_json);
    raise_priority();
    mallopt(M_ARENA_MAX, 4);  // an arena for each short-lived thread would hold on to memory
    // Without these, each shipment's buffers would be mapped, faulted in and unmapped again.
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a file size limit is then a failed write

    static_cast<void>(std::signal(SIGHUP, SIG_IGN));  // a certificate renewal hook may send it

    // Blocked before any thread starts, so that all inherit it.
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, nullptr);

    const Server server(config);
    const LocalServerRecord record(server_of(config));
    server.wait_until_shipping();
    log_info("ready, with data in {}{}", config.data_directory.string(),
             config.api.empty() ? "" : " and the API on " + config.api.front().text());
    notify_systemd("READY=1");
    int received = 0;
    sigwait(&stop, &received);
    log_info("stopping");
    notify_systemd("STOPPING=1");
    // A database that hangs must not keep the process alive. The journal is synced first.
    alarm(stop_limit_seconds);
    return 0;
  }
};

}  // namespace

void add_serve(Syntax& program) {
  program.command<Serve>("serve", "Run a listener, a correlator or both", Needs::nothing);
}

}  // namespace canary
