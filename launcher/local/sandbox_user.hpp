#pragma once

#include "launcher/containers/tool.hpp"

// Whom a run with --local starts its sandbox as. canary is root there, but a sandbox takes its
// settings and its containers from the user who starts it, and root's would be another sandbox.
// Safe on any thread.
namespace canary {

struct SandboxUser {
  std::string name;  // empty if it is this process's own
  Words prefix;      // runs a command as that user
};

// The one that is `named`, or else the one who ran sudo. That is so unless `program` is docker and
// that user has no engine but root's. Throws a message for the user if there is no such account.
SandboxUser user_for(const std::string& program, const std::string& named);

}  // namespace canary
