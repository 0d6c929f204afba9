
#include "cli/commands/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/api/keys.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

struct KeyAdd : NameArgument {
  std::string role;
  std::string environment;

  void declare(Syntax& syntax) {
    NameArgument::declare(syntax);
    syntax.option("--role", &role, "admin, run, read, metrics or node").required();
    syntax.option("--env", &environment, "The environment of a run key");
  }

  int run(const Context& context) const {
    print_json(
        connect(context).post("/v1/keys", to_json(api::AddKeyRequest{name, role, environment})));
    return 0;
  }
};

struct KeyList {
  static int run(const Context& context) {
    print_list(connect(context).get<api::KeyList>("/v1/keys").keys, context.json,
               {"name", "role", "environment", "created_at", "revoked_at"});
    return 0;
  }
};

struct KeyRevoke : NameArgument {
  int run(const Context& context) const {
    auto client = connect(context);
    print_result(client.parse(client.send("DELETE", "/v1/keys/" + url_escape(name))), context.json,
                 "Revoked " + name + ".");
    return 0;
  }
};

struct KeyPublic {
  static int run(const Context& context) {
    const auto key = connect(context).get<api::PublicSigningKey>("/v1/signing-key");
    print_result(key, context.json, trim(key.pem));
    return 0;
  }
};

}  // namespace

void add_key(Syntax& program) {
  auto key = program.group("key", "API keys");
  key.command<KeyAdd>("add", "Make a key, and print it once");
  key.command<KeyList>("list", "List keys");
  key.command<KeyRevoke>("revoke", "Revoke a key");
  key.command<KeyPublic>("public", "Print the public key that verifies attestations");
}

}  // namespace canary
