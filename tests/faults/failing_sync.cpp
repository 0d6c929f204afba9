// For LD_PRELOAD: fdatasync fails for as long as the file named by FAIL_SYNC_WHILE exists.
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's name is reserved
extern "C" int fdatasync(int descriptor) {
  const char* flag = std::getenv("FAIL_SYNC_WHILE");
  if (flag == nullptr || access(flag, F_OK) != 0) {
    return static_cast<int>(syscall(SYS_fdatasync, descriptor));
  }
  errno = EIO;
  return -1;
}
