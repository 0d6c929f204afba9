#include "cli/verdict/publish.hpp"

#include "cli/output.hpp"
#include "cli/verdict/ci_files.hpp"
#include "cli/verdict/result_files.hpp"
#include "cli/verdict/text.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

// They refer to both arguments.
ResultFiles files_for(const RunState& state, const VerdictOptions& shown) {
  return {shown, [&](const auto& error) { return junit_xml({state, error}); },
          [&](const auto& error) { return markdown_summary({state, error}, shown.all); }};
}

std::string value_of(const std::string& flag, std::span<const std::string> words) {
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (words[i].starts_with(flag + "=")) return words[i].substr(flag.size() + 1);
    if (words[i] == flag && i + 1 < words.size() && !words[i + 1].starts_with('-'))
      return words[i + 1];
  }
  return "";
}

}  // namespace

int publish_verdict(const Publication& wanted,
                    const std::function<api::Verbatim<RunState>()>& obtain) {
  RunState state{wanted.run, wanted.environment};
  return files_for(state, wanted.shown).write_around([&] {
    const auto received = obtain();
    state = received.value;
    if (wanted.json) {
      print_raw(escape_json_controls(received.json.text) + "\n");
    } else {
      print_verdict(state, wanted.shown.all);
    }
    return exit_status_of(state.grade());
  });
}

void publish_usage_error(std::span<const std::string> words, const std::string& error) {
  const VerdictOptions shown{.junit = value_of("--junit", words),
                             .summary = value_of("--summary", words)};
  static_cast<void>(files_for({}, shown).finish(error));
}

}  // namespace canary
