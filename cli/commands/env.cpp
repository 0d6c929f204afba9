#include <unistd.h>

#include "cli/commands/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/api/environments.hpp"
#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/model/policy/policy_file.hpp"

namespace canary {
namespace {

std::string environment_path(const std::string& name) {
  return "/v1/environments/" + url_escape(name);
}

struct EnvAdd : NameArgument {
  int run(const Context& context) const {
    print_result(
        connect(context).post("/v1/environments", to_json(api::NameRequest{name})), context.json,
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
    const auto list = connect(context).get<api::EnvironmentList>(all ? "/v1/environments?all=true"
                                                                     : "/v1/environments");
    print_list(list.environments, context.json, columns);
    for (const auto& one : list.environments) {
      if (one.value.warning)
        print_problem("warning: " + one.value.name + ": " + *one.value.warning);
    }
    return 0;
  }
};

struct EnvShow : NameArgument {
  int run(const Context& context) const {
    const auto environment = connect(context).get<RawObject>(environment_path(name));
    Table table;
    for (const auto& [key, value] : environment.members) table.push_back({key, cell(value)});
    print_result(environment, context.json, join(aligned(table), "\n"));
    return 0;
  }
};

struct EnvHost : NameArgument {
  std::string zone;

  void declare(Syntax& syntax) {
    NameArgument::declare(syntax);
    syntax.option("--zone", &zone, "The zone (the first)");
  }

  int run(const Context& context) const {
    const auto standing = connect(context).get<api::StandingHost>(environment_path(name) +
                                                                  "/host?zone=" + url_escape(zone));
    print_raw((context.json ? to_json(standing) : printable(standing.host)) + "\n");
    return 0;
  }
};

// As `openssl pkeyutl -sign` writes it, or in base64.
std::string read_signature(const std::string& file) {
  constexpr std::size_t size = 64;
  auto bytes = read_file(file, mebibyte);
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

struct EnvSet : NameArgument {
  std::string file;
  std::string signature;

  void declare(Syntax& syntax) {
    NameArgument::declare(syntax);
    syntax.option("--policy", &file, "The policy, in TOML").names_a_file().required();
    syntax.option("--signature", &signature, "Its signature, where the server lists policy.signers")
        .names_a_file();
  }

  int run(const Context& context) const {
    auto path = environment_path(name) + "/policy?file=" + url_escape(file);
    if (!signature.empty()) path += "&signature=" + to_hex(read_signature(signature));
    // The file's bytes are sent unchanged, because verdicts name their digest.
    const auto bytes = read_file(file, max_policy_file_bytes);
    auto client = connect(context);
    const auto policy =
        client.parse<api::PolicyUpdate>(client.send("PUT", path, bytes, "application/toml"));
    print_result(policy, context.json,
                 name + (policy.changed ? " now has" : " already has") + " policy version " +
                     std::to_string(policy.version) + ", with SHA-256 " + policy.sha256 +
                     (policy.signer ? ", signed by the key " + *policy.signer : "") + ".");
    for (const auto& warning : policy.warnings) print_problem("warning: " + warning);
    return 0;
  }
};

struct EnvPolicy : NameArgument {
  std::optional<long> version;

  void declare(Syntax& syntax) {
    NameArgument::declare(syntax);
    syntax.option("--version", &version, "This version (the latest)");
  }

  int run(const Context& context) const {
    const auto policy = connect(context).get<api::PolicyVersion>(
        environment_path(name) + "/policy?version=" + (version ? std::to_string(*version) : ""));
    // A copy in a file stays exact. TOML allows the same control characters as JSON does, so the
    // same escapes make it safe for a terminal.
    const auto text = isatty(STDOUT_FILENO) != 0 ? escape_json_controls(policy.text) : policy.text;
    print_raw(context.json ? to_json(policy) + "\n" : text);
    return 0;
  }
};

struct EnvPlan : NameArgument {
  PlanOptions plan;

  void declare(Syntax& syntax) {
    NameArgument::declare(syntax);
    plan.declare(syntax);
  }

  int run(const Context& context) const {
    print_json(connect(context).get(
        environment_path(name) + "/plan?zone=" + url_escape(plan.zone) +
        "&checks=" + url_escape(join(plan.checks, ",")) +
        (plan.ports.empty() ? "" : "&ports=" + url_escape(join(plan.ports, ","))) +
        "&timeout=" + (plan.timeout ? std::to_string(*plan.timeout) : "")));
    return 0;
  }
};

struct EnvRotate : NameArgument {
  int run(const Context& context) const {
    print_result(
        connect(context).post(environment_path(name) + "/rotate"), context.json,
        "The old standing tokens of " + name +
            " raise no alarm from now on.\n"
            "Put the output of `canary env plan` and `canary env host` wherever they were.");
    return 0;
  }
};

struct EnvArchive : NameArgument {
  int run(const Context& context) const {
    const auto archived =
        connect(context).post<api::Verbatim<api::Environment>>(environment_path(name) + "/archive");
    const auto open = archived.value.open_incidents;
    print_result(archived, context.json,
                 "Archived " + name +
                     (open > 0 ? " with its open incidents (" + std::to_string(open) + ")" : "") +
                     ". It opens no run and raises no alert, and its evidence stays.\n"
                     "To bring it back: canary env restore " +
                     name);
    return 0;
  }
};

struct EnvRestore : NameArgument {
  int run(const Context& context) const {
    print_result(connect(context).post(environment_path(name) + "/restore"), context.json,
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
