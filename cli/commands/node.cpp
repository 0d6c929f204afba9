
#include "cli/commands/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/api/nodes.hpp"

namespace canary {
namespace {

struct NodeAdd : NameArgument {
  int run(const Context& context) const {
    print_json(connect(context).post("/v1/nodes", to_json(api::NameRequest{name})));
    return 0;
  }
};

struct NodeList {
  static int run(const Context& context) {
    print_list(connect(context).get<api::NodeList>("/v1/nodes").nodes, context.json,
               {"name", "state", "heard_at", "backlog_bytes", "records", "skipped", "trouble"});
    return 0;
  }
};

struct NodeRetire : NameArgument {
  int run(const Context& context) const {
    const auto path = "/v1/nodes/" + url_escape(name) + "/retire";
    print_result(connect(context).post(path), context.json,
                 "Retired " + name + " and revoked its key. Its gaps stay on record.");
    return 0;
  }
};

}  // namespace

void add_node(Syntax& program) {
  auto node = program.group("node", "Listener nodes");
  node.command<NodeAdd>("add", "Enrol a node, and print its key once");
  node.command<NodeList>("list", "List nodes");
  node.command<NodeRetire>("retire", "Stop waiting for a node, and revoke its key");
}

}  // namespace canary
