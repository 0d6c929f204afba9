#pragma once

#include <sys/mman.h>

#include <new>
#include <utility>

// A value that a process shares with the children that it forks afterwards. Its members should be
// atomic. Any folder of the probe may include this.
namespace canary {

// Null if there is no memory.
template <typename Value>
Value* new_shared() {
  void* page =
      mmap(nullptr, sizeof(Value), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return page == MAP_FAILED ? nullptr : new (page) Value();
}

template <typename Value>
void delete_shared(Value*& value) {
  if (value != nullptr) munmap(std::exchange(value, nullptr), sizeof(Value));
}

}  // namespace canary
