#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/commands/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"

namespace canary {
namespace {

std::string path_of(const std::string& name) { return "/v1/environments/" + url_escape(name); }

struct EnvAdd : Named {
  int run(const Context& context) const {
    print_result(
        connect(context).post("/v1/environments", {{"name", name}}), context.json,
        "Added " + name + ". Probe it with: canary check --env " + name + " -- COMMAND...");
    return 0;
  }
};

struct EnvList {
  bool all = false;

  void declare(Syntax& syntax) { syntax.flag("--all", all, "The archived ones too"); }

  int run(const Context& context) const {
    std::vector<std::string> columns{"name", "state", "last_run", "last_verdict", "open_incidents"};
    if (all) columns.emplace_back("archived_at");
    const auto list = connect(context).get(all ? "/v1/environments?all=true" : "/v1/environments");
    print_list(list.at("environments"), context.json, columns);
    return 0;
  }
};

struct EnvShow : Named {
  int run(const Context& context) const {
    const auto environment = connect(context).get(path_of(name));
    Table table;
    for (const auto& [key, value] : environment.items()) table.push_back({key, cell(value)});
    print_result(environment, context.json, join(aligned(table), "\n"));
    return 0;
  }
};

struct EnvHost : Named {
  std::string zone;

  void declare(Syntax& syntax) {
    Named::declare(syntax);
    syntax.option("--zone", &zone, "The zone (the first)");
  }

  int run(const Context& context) const {
    const auto standing = connect(context).get(path_of(name) + "/host?zone=" + url_escape(zone));
    print_raw((context.json ? dump_json(standing) : printable(cell(standing.at("host")))) + "\n");
    return 0;
  }
};

// As `openssl pkeyutl -sign` writes it, or in base64.
std::string read_signature(const std::string& file) {
  constexpr std::size_t size = 64;
  auto bytes = read_file(file);
  if (bytes.size() == size) return bytes;
  auto text = decode_user_text(bytes);
  std::erase_if(text, [](char letter) { return trim({&letter, 1}).empty(); });
  if (auto decoded = from_base64(text); decoded && decoded->size() == size) return *decoded;
  throw std::runtime_error(
      file +
      " is not an Ed25519 signature: 64 bytes, as they are or in base64.\n"
      "Make one with `openssl pkeyutl -sign -rawin -inkey KEY -in POLICY -out " +
      file + "`.");
}

struct EnvSet : Named {
  std::string file;
  std::string signature;

  void declare(Syntax& syntax) {
    Named::declare(syntax);
    syntax.option("--policy", &file, "The policy, in TOML").names_a_file().required();
    syntax.option("--signature", &signature, "Its signature, where the server lists policy.signers")
        .names_a_file();
  }

  int run(const Context& context) const {
    // Its bytes as they are: verdicts name their digest.
    auto path = path_of(name) + "/policy?file=" + url_escape(file);
    if (!signature.empty()) path += "&signature=" + to_hex(read_signature(signature));
    const auto policy =
        Json::parse(connect(context).send("PUT", path, read_file(file), "application/toml"));
    const auto signer = policy.value("signer", Json());
    print_result(policy, context.json,
                 name + (policy.at("changed") == true ? " now has" : " already has") +
                     " policy version " + cell(policy.at("version")) + ", with SHA-256 " +
                     cell(policy.at("sha256")) +
                     (signer.is_null() ? "" : ", signed by the key " + cell(signer)) + ".");
    for (const auto& warning : policy.value("warnings", Json::array()))
      print_problem("warning: " + cell(warning));
    return 0;
  }
};

struct EnvPolicy : Named {
  std::optional<long> version;

  void declare(Syntax& syntax) {
    Named::declare(syntax);
    syntax.option("--version", &version, "This version (the latest)");
  }

  int run(const Context& context) const {
    const auto policy = connect(context).get(
        path_of(name) + "/policy?version=" + (version ? std::to_string(*version) : ""));
    print_raw(context.json ? dump_json(policy) + "\n" : cell(policy.at("text")));
    return 0;
  }
};

struct EnvPlan : Named {
  PlanOptions plan;

  void declare(Syntax& syntax) {
    Named::declare(syntax);
    plan.declare(syntax);
  }

  int run(const Context& context) const {
    print_json(connect(context).get(
        path_of(name) + "/plan?zone=" + url_escape(plan.zone) +
        "&checks=" + url_escape(join(plan.checks, ",")) +
        (plan.ports.empty() ? "" : "&ports=" + url_escape(join(plan.ports, ","))) +
        "&timeout=" + (plan.timeout ? std::to_string(*plan.timeout) : "")));
    return 0;
  }
};

struct EnvRotate : Named {
  int run(const Context& context) const {
    print_result(
        connect(context).post(path_of(name) + "/rotate", Json::object()), context.json,
        "The old standing tokens of " + name +
            " raise no alarm from now on.\n"
            "Put the output of `canary env plan` and `canary env host` wherever they were.");
    return 0;
  }
};

struct EnvArchive : Named {
  int run(const Context& context) const {
    const auto archived = connect(context).post(path_of(name) + "/archive", Json::object());
    const int open = archived.at("open_incidents");
    print_result(archived, context.json,
                 "Archived " + name +
                     (open > 0 ? " with its open incidents (" + std::to_string(open) + ")" : "") +
                     ". It opens no run and raises no alert, and its evidence stays.\n"
                     "To bring it back: canary env restore " +
                     name);
    return 0;
  }
};

struct EnvRestore : Named {
  int run(const Context& context) const {
    print_result(connect(context).post(path_of(name) + "/restore", Json::object()), context.json,
                 name + " is in lists and alerts again.");
    return 0;
  }
};

}  // namespace

void add_env(Syntax& program) {
  auto env = program.group("env", "Environments: the kinds of sandbox that you check");
  env.command<EnvAdd>("add", "Add an environment");
  env.command<EnvList>("list", "List environments");
  env.command<EnvShow>("show", "Show one");
  env.command<EnvHost>("host", "Print its standing host name, any use of which is a FAIL");
  env.command<EnvSet>("set", "Give it a new version of its policy");
  env.command<EnvPolicy>("policy", "Print its policy");
  env.command<EnvPlan>("plan", "Print a plan of standing tokens, for canary-probe --plan");
  env.command<EnvRotate>("rotate", "Replace its standing tokens");
  env.command<EnvArchive>("archive", "Take it out of lists and alerts, and keep its evidence");
  env.command<EnvRestore>("restore", "Bring back an archived one");
}

}  // namespace canary
