#include "cli/verdict/publish.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "cli/output.hpp"
#include "cli/verdict/ci_files.hpp"
#include "cli/verdict/text.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

constexpr const char* unfinished =
    "The command is still running, or was killed or interrupted before its verdict.";

// What is written to a pipe or a terminal cannot be taken back, and holds no older result.
bool can_be_rewritten(const std::string& file) {
  std::error_code ignored;
  return !file.empty() && (!fs::exists(file, ignored) || fs::is_regular_file(file, ignored));
}

void replace_junit(const std::string& file, const CiResult& result) {
  try {
    write_file(file, junit_xml(result), Existing::replace);
  } catch (const std::system_error&) {
    // It may be another user's, from a job that ran as root, in a directory that is ours.
    std::error_code ignored;
    if (!fs::is_regular_file(fs::symlink_status(file, ignored)) || !fs::remove(file, ignored))
      throw;
    write_file(file, junit_xml(result), Existing::replace);
  }
}

// Appends `text`, and removes the last copy of `provisional`. Other checks may be sharing the file.
void amend_summary(const std::string& file, const std::string& provisional, std::string text) {
  constexpr std::size_t searched_bytes = 16 * mebibyte;  // far more than any CI shows of a summary
  if (!can_be_rewritten(file)) return write_file(file, text, Existing::append);
  write_file(file, "", Existing::append);
  const auto lock = open_file(file, O_WRONLY);
  flock(fileno(lock.get()), LOCK_EX);
  const auto held = provisional.empty() ? "" : read_file_end(file, searched_bytes);
  if (const auto start = held.rfind(provisional); !held.empty() && start != std::string::npos) {
    text.insert(0, held.substr(start + provisional.size()));
    fs::resize_file(file, fs::file_size(file) - held.size() + start);
  }
  write_file(file, text, Existing::append);
}

class ResultFiles {
 public:
  explicit ResultFiles(const VerdictOptions& shown) : shown_(shown) {}

  // Writes what CI is to see if this process is killed. A file that cannot be written does not stop
  // the check: `finish` reports it.
  void begin(const CiResult& result) {
    if (can_be_rewritten(shown_.junit)) attempt([&] { replace_junit(shown_.junit, result); });
    if (!can_be_rewritten(shown_.summary)) return;
    provisional_ = markdown_summary(result, shown_.all);
    attempt([&] { amend_summary(shown_.summary, "", provisional_); });
  }

  // Returns whether both were written, and prints why not. JUnit is last, because CI relies on it.
  [[nodiscard]] bool finish(CiResult result) const {
    const auto written = [&](const std::string& file, const std::function<void()>& write) {
      const auto failure = file.empty() ? std::nullopt : attempt(write);
      if (!failure) return true;
      print_problem(*failure +
                    ".\nName a file that this user can write, in a directory that exists.");
      if (!result.error) result.error = failure;
      return false;
    };
    const bool summarised = written(shown_.summary, [&] {
      amend_summary(shown_.summary, provisional_, markdown_summary(result, shown_.all));
    });
    return written(shown_.junit, [&] { replace_junit(shown_.junit, result); }) && summarised;
  }

 private:
  // Returns why it failed.
  static std::optional<std::string> attempt(const std::function<void()>& write) {
    try {
      write();
      return std::nullopt;
    } catch (const std::system_error& error) {
      return error.what();
    }
  }

  const VerdictOptions& shown_;
  std::string provisional_;
};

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
  ResultFiles files(wanted.shown);
  CiResult result{{wanted.run, wanted.environment}};
  files.begin({result.state, unfinished});
  try {
    const auto received = obtain();
    result.state = received.value;
    if (wanted.json) {
      print_raw(escape_json_controls(received.json.text) + "\n");
    } else {
      print_verdict(received.value, wanted.shown.all);
    }
  } catch (const std::exception& error) {
    static_cast<void>(files.finish({result.state, error.what()}));
    throw;
  }
  return files.finish(result) ? exit_status_of(result.state.grade()) : exit_error;
}

void publish_usage_error(std::span<const std::string> words, const std::string& error) {
  const VerdictOptions shown{.junit = value_of("--junit", words),
                             .summary = value_of("--summary", words)};
  static_cast<void>(ResultFiles(shown).finish({{}, error}));
}

}  // namespace canary
