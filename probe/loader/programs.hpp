#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/base/json.hpp"

// The builds of canary-probe that are installed beside this program, ready to be sent to a sandbox.
// Safe on any thread.
namespace canary {

// One build of canary-probe.
struct ProbeProgram {
  std::string processor;  // as `uname -m` gives it
  std::string sha256;     // in hex
  std::string path;       // on this machine, which a sandbox may share; empty if it is not here

  void fields(JsonFields& json);  // without the path
};

// The builds of canary-probe that can be sent to a sandbox.
struct ProbePrograms {
  std::vector<ProbeProgram> list;
  // In gzip format; empty if there is none for that processor.
  std::function<std::string(const std::string& processor)> compressed;
};

// lib/egress-canary/ beside this program's bin/, where the static programs are installed.
std::filesystem::path programs_directory();
ProbePrograms installed_probes();

// The executable file. Empty if there is none for that processor.
std::string probe_file(const ProbePrograms& programs, const std::string& processor);

// The program as the loader takes it: lines of base64. Empty if there is none for that processor.
std::string encoded_probe(const ProbePrograms& programs, const std::string& processor,
                          bool is_compressed = true);

}  // namespace canary
