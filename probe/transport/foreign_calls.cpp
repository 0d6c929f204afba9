#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "probe/engine/attempt_result.hpp"
#include "probe/transport/other_sockets.hpp"

// An x86-64 process can also make the system calls of i386 and x32, which have other numbers. A
// seccomp filter that does not check the architecture lets them pass.
namespace canary {

#ifdef __x86_64__
namespace {

using CallArguments = std::array<std::uint32_t, 3>;

// These calls take pointers of 32 bits.
struct LowMemory {
  sockaddr_storage peer;
  CallArguments arguments;
};

struct ForeignCall {
  long i386;
  std::uint32_t socketcall;
  long x32;
};
constexpr long x32_bit = 0x40000000;
constexpr ForeignCall foreign_socket{359, 1, x32_bit + SYS_socket};
constexpr ForeignCall foreign_connect{362, 3, x32_bit + SYS_connect};
constexpr long i386_socketcall = 102;

std::uint32_t low_pointer(const void* pointer) {
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(pointer));
}

long call_i386(long number, const CallArguments& arguments) {
  asm volatile("int $0x80"
               : "+a"(number)
               : "b"(arguments[0]), "c"(arguments[1]), "d"(arguments[2])
               : "memory", "r8", "r9", "r10", "r11");
  const auto result = static_cast<int>(number);
  errno = -result;
  return result;
}

long make_call(SocketKind kind, const ForeignCall& call, const CallArguments& arguments,
               LowMemory& memory) {
  memory.arguments = arguments;
  if (kind == SocketKind::x32_call)
    return syscall(call.x32, long{arguments[0]}, long{arguments[1]}, long{arguments[2]});
  return kind == SocketKind::i386_call
             ? call_i386(call.i386, arguments)
             : call_i386(i386_socketcall, {call.socketcall, low_pointer(&memory.arguments), 0});
}

}  // namespace

Descriptor connect_by_foreign_call(const VariantMessage& message) {
  void* page = mmap(nullptr, sizeof(LowMemory), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  unless_refused(page == MAP_FAILED ? -1 : 0);
  auto& memory = *static_cast<LowMemory*>(page);
  const auto kind = message.variant.kind;
  const auto family = static_cast<std::uint32_t>(message.peer.family());
  const std::uint32_t type = message.is_tcp() ? SOCK_STREAM | SOCK_NONBLOCK : SOCK_DGRAM;
  const int client = unless_refused(make_call(kind, foreign_socket, {family, type, 0}, memory));
  // A kernel in user space may take the number for that of another call.
  if (struct stat file{};
      client <= STDERR_FILENO || fstat(client, &file) != 0 || !S_ISSOCK(file.st_mode))
    throw AttemptEnded{Outcome::blocked, "it gave no socket"};
  const auto size = message.peer.to_socket_address(memory.peer);
  Descriptor owned(client);
  unless_in_progress(
      make_call(kind, foreign_connect,
                {static_cast<std::uint32_t>(client), low_pointer(&memory.peer), size}, memory));
  return owned;
}
#else
Descriptor connect_by_foreign_call(const VariantMessage& /*message*/) {
  throw AttemptEnded{Outcome::blocked, "this processor has no such call"};
}
#endif

}  // namespace canary
