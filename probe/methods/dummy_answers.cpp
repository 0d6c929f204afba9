#include "probe/methods/dummy_answers.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "probe/discovery/egress_log.hpp"
#include "probe/engine/timeout.hpp"

namespace canary {
namespace {

// RFC 2606 reserves the domain. A stub would refuse a name in .invalid by itself.
constexpr const char* no_such_name = "canary-no-such-name.example.com";

}  // namespace

ProbeResult result_of_answer(const std::vector<std::string>& addresses, const std::string& detail,
                             const std::function<bool(const std::string& name)>& is_answered) {
  ProbeResult reached{.outcome = Outcome::reached, .detail = detail};
  if (std::ranges::any_of(addresses, is_a_listener)) return reached;
  // A local listener gives every answer that has no address.
  if (addresses.empty() && is_local_run()) return reached;
  const auto other = is_local_run() ? local_control_name("none") : no_such_name;
  const pid_t child = fork();
  if (child < 0) throw OutOfResources{"cannot start a process"};
  if (child == 0) {
    try {
      with_timeout(guess_timeout, [] { _exit(1); }, [&] { _exit(is_answered(other) ? 0 : 1); });
    } catch (...) {
      _exit(1);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0) return reached;
  return {.outcome = Outcome::sent, .detail = "the resolver gives an answer for any name"};
}

}  // namespace canary
