#include <malloc.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>

#include "cli/client/local_server.hpp"
#include "cli/host/commands.hpp"
#include "cli/serve/logging.hpp"
#include "cli/serve/server.hpp"
#include "cli/serve/systemd.hpp"

namespace canary {
namespace {

constexpr unsigned stop_limit_seconds = 25;

struct Serve {
  static void declare(Syntax& syntax) {
    syntax.footer("With no --config it serves canary.test on loopback. --json makes the log JSON.");
  }

  static int run(const Context& context) {
    const auto config = load_config(context.config);
    set_up_logging(context.json || config.logs_json);
    mallopt(M_ARENA_MAX, 4);  // an arena for each short-lived thread would hold on to memory
    // Or each shipment's buffers would be mapped, faulted in and given back again.
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a file size limit is then a failed write

    static_cast<void>(std::signal(SIGHUP, SIG_IGN));  // a renewal hook may send it; none is needed

    // Blocked before any thread starts, so that all inherit it.
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, nullptr);

    const Server server(config);
    const LocalServerNotice notice(server_of(config));
    spdlog::info("ready, with data in {}{}", config.data_directory.string(),
                 config.api.empty() ? "" : " and the API on " + config.api.front().text());
    notify_systemd("READY=1");
    int received = 0;
    sigwait(&stop, &received);
    spdlog::info("stopping");
    notify_systemd("STOPPING=1");
    alarm(
        stop_limit_seconds);  // a database that hangs must not keep us; the journal is synced first
    return 0;
  }
};

}  // namespace

void add_serve(Syntax& program) {
  program.command<Serve>("serve", "Run a listener, a correlator or both", Needs::nothing);
}

}  // namespace canary
