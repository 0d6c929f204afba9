#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/address.hpp"

// A zone's settings, and the validation of its static records. These are plain values, for any
// thread.
namespace canary {

// One [[zone]] of the configuration. Names are in lower case, with no final dot.
struct Zone {
  std::string name;
  std::vector<Address> addresses;
  std::vector<std::string> nameservers;
  bool allow_private = false;
  std::vector<std::string> caa;      // the authorities that may issue certificates
  std::vector<std::string> records;  // lines of a zone file
  // What a rebinding name answers on every other look-up, in place of the first address.
  std::optional<Address> rebind_address;
};

// Why `line` cannot be a static record of the zone; nothing if it can.
std::optional<std::string> static_record_problem(const std::string& zone, const std::string& line);

}  // namespace canary
