#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/base/json.hpp"

namespace canary {

// canary-probe for one processor.
struct ProbeProgram {
  std::string processor;  // as `uname -m` gives it
  std::string sha256;     // in hex
  std::string path;       // on this machine, which a sandbox may share; empty if it is not here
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

// The program as the loader takes it: lines of base64. Empty if there is none for that processor.
std::string encoded_probe(const ProbePrograms& programs, const std::string& processor,
                          bool is_compressed = true);

void to_json(Json&, const ProbeProgram&);
void from_json(const Json&, ProbeProgram&);

}  // namespace canary
