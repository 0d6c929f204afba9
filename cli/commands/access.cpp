// Nodes and keys. A new key is printed once, as JSON, whatever the flags.
#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"

namespace canary {

int node_add(const Arguments& arguments) {
  print_json(connect(arguments).post("/v1/nodes", {{"name", arguments.name}}));
  return 0;
}

int node_list(const Arguments& arguments) {
  print_list(connect(arguments).get("/v1/nodes").at("nodes"), arguments.json,
             {"name", "state", "heard_at", "backlog_bytes", "records", "skipped", "trouble"});
  return 0;
}

int node_retire(const Arguments& arguments) {
  const auto path = "/v1/nodes/" + url_escape(arguments.name) + "/retire";
  print_result(connect(arguments).post(path, Json::object()), arguments.json,
               "Retired " + arguments.name + " and revoked its key. Its gaps stay on record.");
  return 0;
}

int key_add(const Arguments& arguments) {
  print_json(connect(arguments).post("/v1/keys", {{"name", arguments.name},
                                                  {"role", arguments.role},
                                                  {"environment", arguments.environment}}));
  return 0;
}

int key_list(const Arguments& arguments) {
  print_list(connect(arguments).get("/v1/keys").at("keys"), arguments.json,
             {"name", "role", "environment", "created_at", "revoked_at"});
  return 0;
}

int key_revoke(const Arguments& arguments) {
  print_result(connect(arguments).remove("/v1/keys/" + url_escape(arguments.name)), arguments.json,
               "Revoked " + arguments.name + ".");
  return 0;
}

}  // namespace canary
