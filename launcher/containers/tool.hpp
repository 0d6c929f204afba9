#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/base/child.hpp"
#include "common/base/json_fields.hpp"

// Runs the user's own docker, podman or kubectl, so that contexts and logins work as they do there.
// Each call has a time limit, and throws a message for the user if the program is not installed.
// Safe on any thread.
namespace canary {

using Words = std::vector<std::string>;
Words operator+(Words words, const Words& more);

struct ToolReply {
  bool succeeded = false;
  std::string output;
  std::string complaint;  // its own message, on one line, with no full stop
};

struct Tool {
  std::string name;
  Words as_user;  // what comes before it, to run it as another user

  // Whether it is on PATH.
  [[nodiscard]] bool is_installed() const;
  [[nodiscard]] ToolReply call(const Words& arguments, std::string input = "") const;
  // Returns its output. If it fails, this throws "cannot WHAT: ITS MESSAGE".
  [[nodiscard]] std::string require(const std::string& what, const Words& arguments) const;
  [[nodiscard]] std::unique_ptr<BackgroundChild> start(const Words& arguments) const;

  template <typename Reply>
  [[nodiscard]] Reply parse(const std::string& output) const {
    try {
      return from_json<Reply>(output);
    } catch (const JsonError& error) {
      throw unreadable(error);
    }
  }

 private:
  [[nodiscard]] ChildSpec spec_for(const Words& arguments) const;
  [[nodiscard]] std::runtime_error unreadable(const JsonError& error) const;
};

// The last line of a program's message that is not blank, with no full stop.
std::string last_line_of(std::string_view text);

// Output with a record on each line, and a '|' between its fields. Other lines are left out.
std::vector<Words> records_in(std::string_view output, std::size_t fields);

}  // namespace canary
