#pragma once

#include <span>
#include <string>
#include <vector>

namespace canary {

// The command line's own definition, from which completion and the manual page are made.
struct Outline {
  struct Option {
    std::vector<std::string> flags;  // none for a positional argument
    std::string value;               // its name; empty if it takes none
    std::string help;
    bool common = false;  // nearly every command has it
  };

  std::string name;
  std::string help;
  std::string footer;
  std::vector<Option> options;
  std::vector<Outline> commands;
};

// What the last of `words` can become, one a line.
std::string completions(const Outline& program, std::span<const std::string> words);
// canary(1), in roff.
std::string manual_page(const Outline& program);

}  // namespace canary
