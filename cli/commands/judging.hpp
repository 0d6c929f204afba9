#pragma once

#include "cli/commands/arguments.hpp"
#include "launcher/containers/engine.hpp"
#include "launcher/local/local_check.hpp"

// Where `check` and `scan` get their verdicts: from a server, or with --local from this machine
// alone. For the main thread.
namespace canary {

struct LocalOptions {
  bool is_local = false;
  std::string policy;
  std::string user;

  void declare(Syntax& syntax);
};

class Judging {
 public:
  // Throws a message for the user if the options do not go together, or --local cannot work.
  Judging(const Context& context, const LocalOptions& local, const RunOptions& options);

  // They refer to this object. Each call of a check has a connection of its own.
  [[nodiscard]] RunFunction check() const;
  [[nodiscard]] ProbeSource probes() const;
  // What is to come before that program, so that it runs as the sandbox's user.
  [[nodiscard]] Words as_user(const std::string& program) const;
  [[nodiscard]] Tool engine(const EngineOptions& options) const;
  [[nodiscard]] const Client& client() const { return client_.value(); }
  // Throws if the run is local, since `what` needs a server.
  void refuse_locally(bool is_given, const std::string& what) const;

 private:
  LocalOptions local_;
  std::optional<Client> client_;
  Unhosted unhosted_;
};

}  // namespace canary
