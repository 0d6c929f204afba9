#include "cli/this_host.hpp"

// The assembler copies the two files in. Each label marks an end of the compressed program.
asm(".pushsection .rodata\n"
    "canary_probe_start: .incbin \"" PROBE
    ".gz\"\n"
    "canary_probe_end: .incbin \"" PROBE
    ".sha256\"\n"
    ".popsection");
extern "C" const char canary_probe_start[], canary_probe_end[];

namespace canary {

ProbePrograms probes_without_server() {
  constexpr std::size_t sha256_digits = 64;
  return {{{PROCESSOR, std::string(canary_probe_end, sha256_digits)}},
          [](const std::string& processor) {
            return processor == PROCESSOR ? std::string(canary_probe_start, canary_probe_end) : "";
          }};
}

}  // namespace canary
