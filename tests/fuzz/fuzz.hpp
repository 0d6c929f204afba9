#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

// Connects a fuzzer to libFuzzer, which calls it on one thread. A failed require() is a finding.
namespace canary {

inline void require(bool holds) {
  if (!holds) std::abort();
}

// Each fuzzer defines this.
void fuzz(std::string_view input);

}  // namespace canary

// NOLINTNEXTLINE(misc-definitions-in-headers): one file of each program includes this
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  canary::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
