// Debian builds libcurl.a with SSH, LDAP, Kerberos and more, some of which have no archive. The
// client speaks HTTP alone, so the linker sends every call of those libraries here.
#include <nss.h>
#include <unistd.h>

#include "cli/output.hpp"
#include "common/model/verdict/verdict.hpp"

extern "C" {

[[noreturn]] void canary_left_out() {
  canary::print_problem(
      "libcurl needs a library that the static program leaves out, such as Kerberos for a proxy.\n"
      "Use the program of the Debian package.");
  _exit(canary::exit_error);
}

// libcurl calls these whatever the URL.
int libssh2_init(int /*flags*/) { return 0; }
void libssh2_exit() {}
const char* idn2_check_version(const char* /*least*/) { return nullptr; }
}

namespace {

// Any other source that nsswitch.conf names is a shared library, made for another C library.
[[gnu::constructor]] void look_up_with_what_is_built_in() {
  __nss_configure_lookup("hosts", "files dns");
}

}  // namespace
