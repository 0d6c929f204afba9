#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cli/command_line.hpp"
#include "cli/output.hpp"
#include "common/model/verdict/verdict.hpp"
#include "launcher/check/interruption.hpp"

namespace {

// If a standard descriptor is closed, the next socket would get its number and receive what we
// print. Each is opened in the wrong direction, so that using it still fails.
void occupy_closed_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

int main(int argc, char** argv) {
  occupy_closed_descriptors();
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // if inherited as ignored, exits would be lost
  int status = canary::exit_error;
  try {
    status = canary::run_command_line(argc, argv);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) canary::print_problem(error.what());
  } catch (const std::bad_alloc&) {
    canary::print_problem("out of memory.\nRaise this process's limit, or give it less input.");
  } catch (const std::exception& error) {
    canary::print_problem(error.what());
  }
  canary::die_if_interrupted();
  return status;
}
