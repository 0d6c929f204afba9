#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/bundle/draft.hpp"
#include "cli/bundle/verification.hpp"
#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/crypto.hpp"
#include "common/evidence/bundle.hpp"

namespace canary {
namespace {

constexpr const char* if_meddled =
    "\nNothing was kept. Export again, and look at what stands between here and the server.";

struct Evidence {
  std::string environment;
  std::string since;
  std::string until;
  std::string out;

  void declare(Syntax& syntax) {
    syntax.option("--env", &environment, "The environment").required();
    syntax.option("--since", &since, "From this time, or from this long ago: 30d").required();
    syntax.option("--until", &until, "Up to this time, or through this day (now)");
    syntax.option("--out", &out, "A new or empty directory").names_a_file().required();
    syntax.footer("Exit status: 0 it was written, whatever the verdicts; 3 it was not.");
  }

  int run(const Context& context) const {
    BundleDraft draft(out);
    auto client = connect(context);
    const auto key = PublicKey::from_pem(cell(client.get("/v1/signing-key").at("pem"))).value();
    const auto index = fetch(client, draft);
    const auto verification = verify_bundle(out, key, index);
    if (!verification.holds()) {
      throw std::runtime_error("what arrived is not what the server signed. " +
                               verification.problems.front() + if_meddled);
    }
    const auto document = document_of(verification, key);
    if (!is_as_asked(document)) {
      throw std::runtime_error(fmt::format(
          "the server answered for '{}' from {} to {}.{}", cell(document.at("environment")),
          cell(document.at("since")), cell(document.at("until")), if_meddled));
    }
    draft.finish(index);
    print_result(document, context.json,
                 fmt::format("Wrote {0} files to {1}.\n{2}\nRead {3}. Check it with: canary verify "
                             "{1} --key FILE",
                             verification.files, out, words_for(verification),
                             (std::filesystem::path(out) / page_file).string()));
    return 0;
  }

  // Returns the bytes of the index.
  std::string fetch(Client& client, BundleDraft& draft) const {
    const auto path = "/v1/environments/" + url_escape(environment) + "/evidence";
    const auto ask = [&](const std::string& query, const Json& after) {
      return Json::parse(client.send("POST", path + query, dump_json({{"after", after}}),
                                     "application/json", 5min));
    };
    auto part = ask("?since=" + url_escape(since) + "&until=" + url_escape(until), nullptr);
    for (;;) {
      for (const auto& file : part.at("files"))
        draft.add(file.at("path"), from_base64(cell(file.at("bytes"))).value_or(""));
      if (part.at("next").is_null()) return dump_json(part.at("index")) + "\n";
      outlast_outage([&] { part = ask("", part.at("next")); });
    }
  }

  // The server's clock decides what "30d" and "now" are, so only a time can be held against it.
  [[nodiscard]] bool is_as_asked(const Json& index) const {
    const auto time = [&](const char* name) { return parse_time(cell(index.at(name))).value(); };
    const auto start = parse_time(since);
    auto end = parse_time(until);
    if (end && until.find(':') == std::string::npos) *end += 24h - 1us;
    const auto now = time("began_at");
    return index.at("environment") == environment && (!start || time("since") == *start) &&
           ((!end && !until.empty()) || time("until") == std::min(end.value_or(now), now));
  }
};

}  // namespace

void add_evidence(Syntax& program) {
  program.command<Evidence>("evidence", "Write a period's signed evidence, for an auditor");
}

}  // namespace canary
