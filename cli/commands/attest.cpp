#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/verdict/publish.hpp"
#include "correlator/audit/attestation.hpp"
#include "evidence/crypto.hpp"
#include "evidence/files.hpp"
#include "evidence/signing.hpp"
#include "evidence/text.hpp"

namespace canary {

int attest(const Arguments& arguments) {
  auto client = connect(arguments);
  Json document;
  try {
    document = client.get(run_path(arguments.run) + "/attestation" +
                          (arguments.with_signature ? "?signed=true" : ""));
  } catch (const ApiError& error) {
    if (error.status != 409) throw;
    print_problem(error.what());
    return exit_unresolved;
  }
  print_json(document);
  // From the document itself: the verdict may have been revised since.
  if (arguments.with_signature) {
    document = Json::parse(from_base64(cell(document.at("payload"))).value_or("")).at("predicate");
  }
  return exit_status_of(document.at("verdict"));
}

int verify(const Arguments& arguments) {
  const auto key = PublicKey::from_pem(read_file(arguments.key_file));
  if (!key) {
    throw std::runtime_error(
        arguments.key_file +
        " is not an Ed25519 public key in PEM.\n"
        "Get it with `canary key public`, or from signing.pub in the server's data_dir.");
  }
  const auto envelope = parse_json(decode_text_file(read_file(arguments.file)));
  if (!envelope || !envelope->contains("payload")) {
    throw std::runtime_error(
        arguments.file +
        " is not a signed attestation.\nMake one with `canary attest RUN --signed`.");
  }
  const auto statement = parse_json(open_envelope(*envelope, *key, in_toto_type).value_or(""));
  if (!statement || !statement->is_object() ||
      statement->value("predicateType", Json()) != predicate_type) {
    if (arguments.json) print_json({{"verified", false}});
    print_problem("the signature does not hold.\nThe file was changed, or another key than " +
                  key->id() + " signed it.");
    return exit_fail;
  }
  const auto& said = statement->at("predicate");
  Json result{{"verified", true}, {"key", key->id()}};
  Table table;
  for (const char* name :
       {"verdict", "environment", "run", "revision", "decided_at", "policy", "labels"}) {
    result[name] = said.at(name);
    table.push_back({name, cell(said.at(name))});
  }
  result["attestation"] = said.at("attestation");
  print_result(result, arguments.json,
               "The signature of key " + key->id() + " holds.\n" + join(aligned(table), "\n"));
  return 0;
}

int key_public(const Arguments& arguments) {
  const auto key = connect(arguments).get("/v1/signing-key");
  print_result(key, arguments.json, trim(cell(key.at("pem"))));
  return 0;
}

}  // namespace canary
