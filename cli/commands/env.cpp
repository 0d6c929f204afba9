#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "evidence/files.hpp"
#include "evidence/text.hpp"

namespace canary {
namespace {

std::string path_of(const Arguments& arguments) {
  return "/v1/environments/" + url_escape(arguments.name);
}

}  // namespace

int env_add(const Arguments& arguments) {
  const auto added = connect(arguments).post("/v1/environments", {{"name", arguments.name}});
  print_result(added, arguments.json,
               "Added " + arguments.name + ". Probe it with: canary check --env " + arguments.name +
                   " -- COMMAND...");
  return 0;
}

int env_list(const Arguments& arguments) {
  print_list(connect(arguments).get("/v1/environments").at("environments"), arguments.json,
             {"name", "last_verdict", "last_run"});
  return 0;
}

int env_show(const Arguments& arguments) {
  const auto environment = connect(arguments).get(path_of(arguments));
  Table table;
  for (const auto& [key, value] : environment.items()) table.push_back({key, cell(value)});
  print_result(environment, arguments.json, join(aligned(table), "\n"));
  return 0;
}

int env_host(const Arguments& arguments) {
  const auto standing =
      connect(arguments).get(path_of(arguments) + "/host?zone=" + url_escape(arguments.zone));
  print_raw((arguments.json ? dump_json(standing) : printable(cell(standing.at("host")))) + "\n");
  return 0;
}

int env_set(const Arguments& arguments) {
  const auto policy = Json::parse(connect(arguments).send(
      "PUT", path_of(arguments) + "/policy?file=" + url_escape(arguments.file),
      read_file(arguments.file), "application/toml"));
  print_result(policy, arguments.json,
               arguments.name + (policy.at("changed") == true ? " now has" : " already has") +
                   " policy version " + cell(policy.at("version")) + ", with SHA-256 " +
                   cell(policy.at("sha256")) + ".");
  return 0;
}

int env_policy(const Arguments& arguments) {
  const auto version = arguments.version ? std::to_string(*arguments.version) : "";
  const auto policy = connect(arguments).get(path_of(arguments) + "/policy?version=" + version);
  print_raw(arguments.json ? dump_json(policy) + "\n" : cell(policy.at("text")));
  return 0;
}

int env_plan(const Arguments& arguments) {
  print_json(connect(arguments).get(
      path_of(arguments) + "/plan?zone=" + url_escape(arguments.zone) +
      "&checks=" + url_escape(join(arguments.checks, ",")) +
      "&timeout=" + (arguments.timeout ? std::to_string(*arguments.timeout) : "")));
  return 0;
}

int env_rotate(const Arguments& arguments) {
  print_result(connect(arguments).post(path_of(arguments) + "/rotate", Json::object()),
               arguments.json,
               "The old standing tokens of " + arguments.name +
                   " raise no alarm from now on.\n"
                   "Put the output of `canary env plan` and `canary env host` wherever they were.");
  return 0;
}

}  // namespace canary
