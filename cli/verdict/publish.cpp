#include "cli/verdict/publish.hpp"

#include <nlohmann/json.hpp>

#include "cli/verdict/ci_files.hpp"
#include "cli/verdict/text.hpp"
#include "evidence/files.hpp"

namespace canary {

int exit_status_of(const Json& grade) {
  return grade == "PARTIAL" ? exit_partial : grade == "FAIL" ? exit_fail : exit_unresolved;
}

int publish_verdict(const Arguments& arguments, const std::function<Json()>& obtain) {
  const auto write_files = [&](const Json& verdict) {
    if (!arguments.junit.empty())
      write_file(arguments.junit, junit_xml(verdict), Existing::replace);
    if (!arguments.summary.empty())
      write_file(arguments.summary, markdown_summary(verdict), Existing::append);
  };
  Json verdict;
  try {
    verdict = obtain();
  } catch (const std::exception& error) {
    try {
      write_files({{"environment", arguments.environment},
                   {"run", arguments.run},
                   {"verdict", "ERROR"},
                   {"reasons", Json::array({error.what()})},
                   {"checks", Json::array()}});
    } catch (const std::system_error& second) {
      print_problem(second.what());
    }
    throw;
  }
  if (arguments.json) {
    print_json(verdict);
  } else {
    print_verdict(verdict);
  }
  write_files(verdict);
  return exit_status_of(verdict.at("verdict"));
}

}  // namespace canary
