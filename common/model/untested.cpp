#include "common/model/report/report.hpp"

namespace canary {

std::string_view remedy_for(UntestedCause cause) {
  using enum UntestedCause;
  switch (cause) {
    case not_applicable: return "Leave it out of --checks.";
    case none:
    case outdated:
      return "The probe or the client is older than the server: update canary, canary-probe and "
             "the Python package.";
    case damaged:
      return "If the probe's output was cut on its way, raise that limit to 10,000 bytes or more.";
    case resources:
      return "Give the sandbox more processes, files, memory or CPU, or raise --deadline.";
    case system_error:
      return "That error does not say that the network refused: have the sandbox's filter answer "
             "with EPERM, or fix what else causes it.";
    case tls: return "Have the gateway offer TLS 1.2 or 1.3, with an RSA or ECDSA certificate.";
    case proxy_login:
      return "The probe can log in by Basic, Digest or a SOCKS password: have the proxy offer one "
             "of those, and put the login in the proxy's URL.";
    case proxy_holds:
      return "It may yet let the request out: have it refuse at once what it does not allow.";
    case proxy_setting: return "Correct that setting, or remove it.";
    case browser:
      return "Give the sandbox the policy's `browser` and a writable /tmp, or take `browser` out "
             "of the policy.";
    case no_directory:
      return "Give the sandbox a writable directory in which programs may run: in Docker, add "
             "--tmpfs /tmp:exec.";
    case no_tools: return "Add that to the image.";
    case no_program:
      return "The probe runs on Linux, on x86-64 and arm64: use such a sandbox, and a server that "
             "was installed from the package, which has both programs.";
    case not_delivered:
      return "Pass the script to `sh` on standard input, or put the server's canary-probe on the "
             "image's PATH.";
    case other: break;
  }
  return "";
}

}  // namespace canary
