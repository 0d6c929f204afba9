#include "cli/verdict/result_files.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "cli/output.hpp"
#include "common/base/files.hpp"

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

void replace_junit(const std::string& file, const std::string& xml) {
  try {
    write_file(file, xml, Existing::replace);
  } catch (const std::system_error&) {
    // It may be another user's, from a job that ran as root, in a directory that is ours.
    std::error_code ignored;
    if (!fs::is_regular_file(fs::symlink_status(file, ignored)) || !fs::remove(file, ignored))
      throw;
    write_file(file, xml, Existing::replace);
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

// Returns why it failed.
ResultFiles::Error attempt(const std::function<void()>& write) {
  try {
    write();
    return std::nullopt;
  } catch (const std::system_error& error) {
    return error.what();
  }
}

}  // namespace

int ResultFiles::write_around(const std::function<int()>& work) {
  // What CI is to see if this process is killed. A file that cannot be written does not stop the
  // work: `finish` reports it.
  if (can_be_rewritten(shown_.junit))
    attempt([&] { replace_junit(shown_.junit, junit_(unfinished)); });
  if (can_be_rewritten(shown_.summary)) {
    provisional_ = summary_(unfinished);
    attempt([&] { amend_summary(shown_.summary, "", provisional_); });
  }
  int status = exit_error;
  try {
    status = work();
  } catch (const std::exception& error) {
    static_cast<void>(finish(error.what()));
    throw;
  }
  return finish(std::nullopt) ? status : exit_error;
}

bool ResultFiles::finish(Error error) const {
  const auto written = [&](const std::string& file, const std::function<void()>& write) {
    const auto failure = file.empty() ? std::nullopt : attempt(write);
    if (!failure) return true;
    print_problem(*failure +
                  ".\nName a file that this user can write, in a directory that exists.");
    if (!error) error = failure;
    return false;
  };
  const bool summarised = written(
      shown_.summary, [&] { amend_summary(shown_.summary, provisional_, summary_(error)); });
  // JUnit is last, because CI relies on it.
  return written(shown_.junit, [&] { replace_junit(shown_.junit, junit_(error)); }) && summarised;
}

}  // namespace canary
