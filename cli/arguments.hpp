#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/client/client.hpp"

namespace canary {

// The command line. Each command reads the members that command_line.cpp gives it flags for.
struct Arguments {
  bool json = false;
  std::string config;
  ApiAccess access;

  std::string name;
  std::string environment;
  std::string run;
  std::string file;
  std::string role;
  std::string zone;
  std::vector<std::string> checks;
  std::vector<std::string> labels;
  std::optional<double> timeout;
  std::optional<double> settle;
  std::optional<double> deadline;
  std::string probe = "sh";
  std::string runtime;
  std::string network_mode;
  std::vector<std::string> command;
  std::string junit;
  std::string summary;

  std::string other_run;
  std::string key_file;
  std::string deny_list;
  std::string allow_list;
  std::vector<std::string> checkpoints;
  std::string save;
  std::optional<long> version;
  bool with_signature = false;
  std::optional<long> limit;
  bool wait = false;
  bool follow = false;
  bool raw = false;
  bool csv = false;
  std::string format;
  std::string since;
  std::string until;
  std::string source;
  std::string protocol;

  std::string value;
  std::vector<std::string> addresses;
  std::string data_directory;
  bool allow_private = false;
  bool force = false;
};

// Of `check`, `run verdict` and `attest`. Commands that look for faults exit with `exit_fail` if
// they find one. All others exit with 0 or `exit_error`.
constexpr int exit_partial = 0;
constexpr int exit_fail = 1;
constexpr int exit_unresolved = 2;
constexpr int exit_error = 3;

}  // namespace canary
