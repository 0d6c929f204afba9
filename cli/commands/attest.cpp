#include <nlohmann/json.hpp>

#include "cli/bundle/verification.hpp"
#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/evidence/bundle.hpp"
#include "common/evidence/signing.hpp"
#include "common/model/explain/attestation.hpp"

namespace canary {
namespace {

struct Attest : OfRun {
  bool with_signature = false;

  void declare(Syntax& syntax) {
    OfRun::declare(syntax);
    syntax.flag("--signed", with_signature, "As an in-toto statement in a DSSE envelope");
    syntax.footer(exit_statuses);
  }

  int run(const Context& context) const {
    auto client = connect(context);
    Json document;
    try {
      document = client.get(run_path(id) + "/attestation" + (with_signature ? "?signed=true" : ""));
    } catch (const ApiError& error) {
      if (error.status != 409) throw;
      print_problem(error.what());
      return exit_status_of(Grade::unresolved);
    }
    print_json(document);
    // From the document itself: the verdict may have been revised since.
    if (with_signature) {
      const auto statement = Json::parse(from_base64(cell(document.at("payload"))).value_or(""));
      document = statement.at("predicate").at("attestation");
    }
    return exit_status_of(document.get<Attestation>().verdict);
  }
};

struct Verify {
  std::string file;
  std::string key_file;

  void declare(Syntax& syntax) {
    syntax
        .option("FILE", &file,
                "From `canary attest --signed`, or a directory from `canary evidence`")
        .required();
    syntax.option("--key", &key_file, "From `canary key public`").required();
    syntax.footer("Exit status: 0 the signature holds, whatever the verdict; 1 it does not.");
  }

  int run(const Context& context) const {
    const auto key = PublicKey::from_pem(read_user_text(key_file));
    if (!key) {
      throw std::runtime_error(
          key_file +
          " is not an Ed25519 public key in PEM.\n"
          "Get it with `canary key public`, or from signing.pub in the server's data_dir.");
    }
    if (file != "-" && std::filesystem::is_directory(file)) return run_on_bundle(context, *key);
    const auto envelope = parse_json(read_user_text(file));
    if (envelope && envelope->contains("payloadType") &&
        envelope->at("payloadType") == index_type) {
      throw std::runtime_error(
          file + " is the index of a period's evidence.\nGive the directory that holds it.");
    }
    if (!envelope || !envelope->contains("payload")) {
      throw std::runtime_error(
          file + " is not a signed attestation.\nMake one with `canary attest RUN --signed`.");
    }
    const auto statement = parse_json(open_envelope(*envelope, *key, in_toto_type).value_or(""));
    if (!statement || !statement->is_object() ||
        statement->value("predicateType", Json()) != predicate_type) {
      if (context.json) print_json({{"verified", false}});
      print_problem("the signature does not hold.\nThe file was changed, or another key than " +
                    key->id() + " signed it.");
      return exit_fault;
    }
    // What was signed is shown as it stands, whichever release wrote it.
    const auto& said = statement->at("predicate");
    Json result{{"verified", true}, {"key", key->id()}};
    Table table;
    for (const char* name :
         {"verdict", "environment", "run", "revision", "decided_at", "policy", "labels"}) {
      result[name] = said.at(name);
      table.push_back({name, cell(said.at(name))});
    }
    result["attestation"] = said.at("attestation");
    print_result(result, context.json,
                 "The signature of key " + key->id() + " holds.\n" + join(aligned(table), "\n"));
    return 0;
  }

  [[nodiscard]] int run_on_bundle(const Context& context, const PublicKey& key) const {
    const auto verification = verify_bundle(file, key);
    const auto words = words_for(verification);
    if (verification.holds()) {
      print_result(document_of(verification, key), context.json,
                   "The signature of key " + key.id() + " holds for all " +
                       std::to_string(verification.files) + " files.\n" + words);
      return 0;
    }
    if (context.json) print_json(document_of(verification, key));
    print_problem("the signature does not hold for " + file + ".\n" + words);
    return exit_fault;
  }
};

}  // namespace

void add_attest(Syntax& program) {
  program.command<Attest>("attest", "Print a run's attestation");
  program.command<Verify>("verify",
                          "Check a signed attestation or a period's evidence, with no server",
                          Needs::nothing);
}

}  // namespace canary
