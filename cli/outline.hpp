#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/syntax.hpp"

// Makes shell completions and the manual page from the command line's own definition, so that
// neither can drift from it. For the main thread.
namespace canary {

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

// The completions of the last of `words`, one on each line.
std::string completions(const Outline& program, std::span<const std::string> words);
// canary(1), in roff.
std::string manual_page(const Outline& program);

// The command that prints a shell's completion script.
void add_completion(Syntax& program);

}  // namespace canary
