#include "cli/outline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output.hpp"
#include "cli/templates.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char letter : text) {
    out += letter == '-'    ? "\\-"
           : letter == '\\' ? "\\e"
           : letter == '\n' ? "\n.br\n\\&"
                            : std::string(1, letter);
  }
  return out;
}

std::string options_of(const Outline& command, bool common) {
  std::string text;
  for (const auto& option : command.options) {
    if (option.common != common || option.help.empty()) continue;
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(join(option.flags)),
                        roff(option.value), roff(option.help));
  }
  return text;
}

std::string section_of(const Outline& command, const std::string& path) {
  auto title = "canary " + path;
  for (const auto& option : command.options) {
    if (option.flags.empty()) title += " " + option.value;
  }
  return fmt::format(".SS {}\n{}.\n{}{}", roff(title), roff(command.help),
                     options_of(command, false),
                     command.footer.empty() ? "" : ".PP\n" + roff(command.footer) + "\n");
}

struct Completion {
  std::string shell;

  void declare(Syntax& syntax) {
    syntax.option("NAME", &shell).required().one_of({"bash", "zsh", "fish"});
  }

  int run(const Context& /*context*/) const {
    print_raw(template_named("completion." + shell));
    return 0;
  }
};

}  // namespace

void add_completion(Syntax& program) {
  program.command<Completion>("completion", "Print the completion script for bash, zsh or fish",
                              Needs::nothing);
}

std::string completions(const Outline& program, std::span<const std::string> words) {
  if (words.empty()) return "";
  const auto* command = &program;
  for (const auto& word : words.first(words.size() - 1)) {
    if (word == "--") return "";
    const auto inner = std::ranges::find(command->commands, word, &Outline::name);
    if (inner != command->commands.end()) command = &*inner;
  }
  std::string found;
  const auto offer = [&](const std::string& word) {
    if (word.starts_with(words.back())) found += word + "\n";
  };
  for (const auto& inner : command->commands) offer(inner.name);
  if (!words.back().starts_with('-')) return found;
  for (const auto& option : command->options) std::ranges::for_each(option.flags, offer);
  return found;
}

std::string manual_page(const Outline& program) {
  std::string commands;
  for (const auto& command : program.commands) {
    if (command.commands.empty()) commands += section_of(command, command.name);
    for (const auto& inner : command.commands)
      commands += section_of(inner, command.name + " " + inner.name);
  }
  const auto& with_all = *std::ranges::find(program.commands, "check", &Outline::name);
  return fmt::format(fmt::runtime(template_named("canary.1")), fmt::arg("commands", commands),
                     fmt::arg("options", options_of(with_all, true)));
}

}  // namespace canary
