// Preloaded, it puts the wall clock ahead by the microseconds in the file that CLOCK_AHEAD names.
// libfaketime reads its file at each call, which is not safe in PostgreSQL's signal handlers.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace {

const volatile std::int64_t* const ahead = [] {
  const char* name = std::getenv("CLOCK_AHEAD");
  const int file = name != nullptr ? open(name, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) std::abort();
  return static_cast<std::int64_t*>(mmap(nullptr, 8, PROT_READ, MAP_SHARED, file, 0));
}();

}  // namespace

extern "C" int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  constexpr std::int64_t million = 1'000'000;
  syscall(SYS_gettimeofday, time, nullptr);
  const auto micros = time->tv_sec * million + time->tv_usec + (ahead != nullptr ? *ahead : 0);
  *time = {micros / million, micros % million};
  return 0;
}
