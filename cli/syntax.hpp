#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "launcher/client/client.hpp"

// How a command declares its arguments. It wraps CLI11, which takes a quarter of a minute to
// compile and so is included only by command_line.cpp. For the main thread.
namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace canary {

// The flags that commands share.
struct Context {
  bool json = false;
  std::string config;
  ApiAccess access;
};

// The exit status of a command that looks for problems, if it finds one.
constexpr int exit_problem_found = 1;

// A flag or a positional argument.
class Argument {
 public:
  explicit Argument(CLI::Option* option) : option_(option) {}

  Argument& required();
  Argument& names_a_file();
  Argument& one_of(const std::vector<std::string>& choices);
  Argument& positive();
  // For a list: "a,b" is two values.
  Argument& split_at_commas();
  // For a list: each use of the flag takes one value, and leaves the words after it alone.
  Argument& one_value_each_time();

 private:
  CLI::Option* option_;
};

// What the whole command line is parsed into.
struct Invocation {
  Context context;
  std::function<int()> command;  // empty if none was named
};

enum class Needs : std::uint8_t { server, nothing };

// The program, a group of commands, or one command.
class Syntax {
 public:
  using Value = std::variant<std::string*, std::vector<std::string>*, std::optional<double>*,
                             std::optional<long>*>;

  Syntax(CLI::App& app, Invocation& invocation) : app_(app), invocation_(invocation) {}

  // `names` is "--flag", "NAME" for a positional argument, or several of them with commas.
  Argument option(const std::string& names, Value value, const std::string& help = "");
  void flag(const std::string& name, bool& value, const std::string& help);
  void footer(const std::string& text);
  void allow_unknown_arguments();
  // --json and --config.
  void common_flags();

  Syntax group(const std::string& name, const std::string& help);

  // A command is a struct of its arguments. Its `declare(Syntax&)`, if it has any, binds them, and
  // its `run(const Context&)` returns the exit status or throws with a message for the user.
  template <typename Command>
  void command(const std::string& name, const std::string& help, Needs needs = Needs::server) {
    const auto arguments = std::make_shared<Command>();
    auto syntax = add(name, help, needs, [arguments, &context = invocation_.context] {
      return arguments->run(context);
    });
    if constexpr (requires { arguments->declare(syntax); }) arguments->declare(syntax);
  }

 private:
  Syntax add(const std::string& name, const std::string& help, Needs needs,
             const std::function<int()>& run);

  CLI::App& app_;
  Invocation& invocation_;
};

}  // namespace canary
