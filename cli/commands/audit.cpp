#include "common/api/audit.hpp"

#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/files.hpp"
#include "common/base/log_text.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"

namespace canary {
namespace {

constexpr std::size_t max_checkpoints_bytes = 16 * mebibyte;

// A line of a --checkpoint file: a checkpoint, or the output of `audit --json`, which contains one.
struct SavedLine {
  RawJson checkpoint;
  RawJson signature;
  CANARY_FIELDS(checkpoint, signature)
};

struct AuditResult {
  bool intact = false;
  std::vector<std::string> problems;
  std::int64_t sightings = 0;
  std::int64_t verdicts = 0;
  std::optional<api::Checkpoint> checkpoint;
  CANARY_FIELDS(intact, problems, sightings, verdicts, checkpoint)
};

std::optional<RawJson> checkpoint_in(const std::string& text) {
  const auto line = parse_json_as<SavedLine>(text).value_or(SavedLine());
  const auto checkpoint = line.checkpoint.is_null() ? RawJson{text} : line.checkpoint;
  const auto members = parse_json_as<SavedLine>(checkpoint.text);
  return members && !members->signature.is_null() ? std::optional(checkpoint) : std::nullopt;
}

std::vector<RawJson> read_checkpoints(const std::vector<std::string>& files) {
  std::vector<RawJson> checkpoints;
  for (const auto& file : files) {
    const auto earlier = checkpoints.size();
    find_logged_objects(
        read_user_text(file, max_checkpoints_bytes), [&](const LoggedObject& object) {
          const auto checkpoint = checkpoint_in(object.text);
          if (!checkpoint) {
            throw std::runtime_error(
                fmt::format("{}:{}: this is not a checkpoint.\nRestore the file from a copy.", file,
                            object.line));
          }
          checkpoints.push_back(*checkpoint);
        });
    if (checkpoints.size() == earlier)
      throw std::runtime_error(file +
                               " holds no checkpoint.\nMake one with `canary audit --save FILE`.");
  }
  return checkpoints;
}

AuditResult run_audit(Client& client, const api::AuditRequest& request) {
  AuditResult result;
  for (std::optional<std::string> after = "0"; after;) {
    const auto page =
        client.post<api::AuditPage>("/v1/audit?after=" + *after, to_json(request), 10min);
    result.problems.insert(result.problems.end(), page.problems.begin(), page.problems.end());
    result.sightings += page.sightings;
    result.verdicts += page.verdicts;
    result.checkpoint = page.checkpoint;
    after = page.next;
  }
  result.intact = result.problems.empty();
  if (!result.intact) result.checkpoint.reset();
  return result;
}

struct Audit {
  std::vector<std::string> checkpoints;
  std::string save;

  void declare(Syntax& syntax) {
    syntax.option("--checkpoint", &checkpoints, "Checkpoints that were kept elsewhere")
        .names_a_file();
    syntax.option("--save", &save, "If all is intact, append a checkpoint").names_a_file();
    syntax.footer("Exit status: 1 if anything was tampered with.");
  }

  int run(const Context& context) const {
    const api::AuditRequest request{read_checkpoints(checkpoints)};
    auto client = connect(context);
    const auto result = run_audit(client, request);
    auto lines = result.problems;
    lines.push_back(fmt::format("{}: {} attributed sightings and {} verdicts were checked.",
                                result.intact ? "Intact" : "TAMPERED WITH", result.sightings,
                                result.verdicts));
    if (checkpoints.empty())
      lines.emplace_back("With no --checkpoint, a tail that was cut off would not show.");
    print_result(result, context.json, join(lines, "\n"));
    if (!save.empty() && result.checkpoint)
      write_file(save, to_json(result.checkpoint) + "\n", Existing::append);
    return result.intact ? 0 : exit_problem_found;
  }
};

}  // namespace

void add_audit(Syntax& program) {
  program.command<Audit>("audit", "Look for stored evidence that was tampered with");
}

}  // namespace canary
