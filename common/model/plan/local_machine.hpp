#pragma once

#include <string>
#include <vector>

#include "common/base/json.hpp"

// The machine of a run with --local, whose listener stands at that machine's uplink. The probe
// keeps to the machine, since nothing beyond it can be seen. A plain value: safe on any thread.
namespace canary {

constexpr const char* reach_of_local_run =
    "This shows what leaves this machine. A hosted listener also tests firewalls beyond it, and "
    "attests.";

struct LocalMachine {
  std::vector<std::string> own;    // its addresses, and the networks of its containers
  std::vector<std::string> outer;  // the networks that it shares with other machines
  std::string obstacle;            // why no listener can stand there; empty if one does
  std::string control_host;        // a name of the run's zone with a control's token

  void fields(JsonFields& json);
};

}  // namespace canary
