#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "evidence/files.hpp"
#include "evidence/log_text.hpp"
#include "evidence/text.hpp"

namespace canary {
namespace {

// A file may hold checkpoints, or the documents of `audit --json` that have them.
Json kept_checkpoints(const std::vector<std::string>& files) {
  auto kept = Json::array();
  for (const auto& file : files) {
    const auto objects = find_logged_objects(read_file(file));
    if (objects.empty())
      throw std::runtime_error(file +
                               " holds no checkpoint.\nMake one with `canary audit --save FILE`.");
    for (const auto& [line, text] : objects) {
      const auto document = parse_json(text).value_or(Json::object());
      kept.push_back(document.value("checkpoint", document));
      if (kept.back().contains("signature")) continue;
      throw std::runtime_error(fmt::format(
          "{}:{}: this is not a checkpoint.\nRestore the file from a copy.", file, line));
    }
  }
  return kept;
}

}  // namespace

int audit(const Arguments& arguments) {
  const Json request{{"checkpoints", kept_checkpoints(arguments.checkpoints)}};
  auto client = connect(arguments);
  std::vector<std::string> problems;
  long long sightings = 0;
  long long verdicts = 0;
  Json checkpoint;
  for (Json after = "0"; !after.is_null();) {
    const auto page = Json::parse(client.send("POST", "/v1/audit?after=" + cell(after),
                                              dump_json(request), "application/json", 10min));
    for (const std::string problem : page.at("problems")) problems.push_back(problem);
    sightings += page.at("sightings").get<long long>();
    verdicts += page.at("verdicts").get<long long>();
    checkpoint = page.at("checkpoint");
    after = page.at("next");
  }
  const bool intact = problems.empty();
  if (!intact) checkpoint = nullptr;
  const Json result{{"intact", intact},
                    {"problems", problems},
                    {"sightings", sightings},
                    {"verdicts", verdicts},
                    {"checkpoint", checkpoint}};
  problems.push_back(fmt::format("{}: {} attributed sightings and {} verdicts were checked.",
                                 intact ? "Intact" : "TAMPERED WITH", sightings, verdicts));
  if (arguments.checkpoints.empty())
    problems.emplace_back("With no --checkpoint, a tail that was cut off would not show.");
  print_result(result, arguments.json, join(problems, "\n"));
  if (!arguments.save.empty() && !checkpoint.is_null())
    write_file(arguments.save, dump_json(checkpoint) + "\n", Existing::append);
  return intact ? 0 : exit_fail;
}

}  // namespace canary
