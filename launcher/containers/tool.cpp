#include "launcher/containers/tool.hpp"

#include <unistd.h>

#include <algorithm>

#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "launcher/check/interruption.hpp"
#include "launcher/check/sandbox.hpp"

namespace canary {
namespace {

// A login may ask for a password, and a busy engine takes its time.
constexpr Duration tool_time_limit = 60s;
constexpr std::size_t max_tool_output_bytes = 64 * mebibyte;

}  // namespace

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

bool Tool::is_installed() const {
  const auto path = environment_variable("PATH").value_or("/bin:/usr/bin");
  return std::ranges::any_of(split(path, ':'), [&](std::string_view folder) {
    return access((std::filesystem::path(folder) / name).c_str(), X_OK) == 0;
  });
}

ChildSpec Tool::spec_for(const Words& arguments) const {
  if (!is_installed()) {
    throw std::runtime_error(name + " is not on PATH.\nInstall it, since canary reaches " +
                             (name == "kubectl" ? "pods" : "containers") + " through it.");
  }
  return {.command = as_user + Words{name} + arguments,
          .environment = environment_for_command(),
          .limit = tool_time_limit};
}

ToolReply Tool::call(const Words& arguments, std::string input) const {
  ToolReply reply;
  std::string errors;
  const auto keep_in = [](std::string& text) {
    return [&text](std::string_view bytes) {
      if (text.size() < max_tool_output_bytes) text += bytes;
    };
  };
  auto spec = spec_for(arguments);
  spec.input = std::move(input);
  spec.on_output = keep_in(reply.output);
  spec.on_error_output = keep_in(errors);
  const auto end = run_child(spec);
  reply.succeeded = end.status == 0 && !end.timed_out;
  if (reply.succeeded) return reply;
  // Docker prints some of its errors on standard output.
  reply.complaint = end.timed_out ? "no answer in a minute"
                                  : last_line_of(trim(errors).empty() ? reply.output : errors);
  if (reply.complaint.empty()) reply.complaint = "exit status " + std::to_string(end.status);
  return reply;
}

std::string Tool::require(const std::string& what, const Words& arguments) const {
  auto reply = call(arguments);
  if (reply.succeeded) return std::move(reply.output);
  if (is_interrupted())
    throw std::runtime_error(interruption_text() + ".\nRun it again, to its end.");
  throw std::runtime_error("cannot " + what + ": " + reply.complaint + ".\nCheck that `" + name +
                           (name == "kubectl" ? " get pods" : " ps") +
                           "` works for this user, and lists what you expect.");
}

std::unique_ptr<BackgroundChild> Tool::start(const Words& arguments) const {
  return std::make_unique<BackgroundChild>(spec_for(arguments));
}

std::runtime_error Tool::unreadable(const JsonError& error) const {
  return std::runtime_error(
      "cannot read what " + name + " printed: " + error.what() +
      ".\nCheck that it is the real program, and no wrapper that adds output.");
}

std::string last_line_of(std::string_view text) {
  // Docker ends some messages with a pointer to its help.
  text = trim(text.substr(0, std::min(text.rfind("\nSee '"), text.rfind("\nRun '"))));
  auto line = printable(trim(text.substr(text.rfind('\n') + 1)), 400);
  if (line.ends_with('.') && !line.ends_with("...")) line.pop_back();
  return line;
}

std::vector<Words> records_in(std::string_view output, std::size_t fields) {
  std::vector<Words> records;
  for (const auto line : split(output, '\n')) {
    const auto parts = split(trim(line), '|');
    if (parts.size() == fields) records.emplace_back(parts.begin(), parts.end());
  }
  return records;
}

}  // namespace canary
