#include "correlator/verdict/decisions.hpp"

#include <algorithm>

#include "correlator/audit/chain.hpp"
#include "correlator/incidents/incidents.hpp"

namespace canary {

void IssuedVerdict::fields(JsonFields& json) {
  json.computed("run", plan.run);
  CANARY_MEMBERS(json, revision, coverage);
  json("verdict", verdict.grade);
  json.computed("has_waived_leak",
                std::ranges::count(verdict.checks, Finding::waived, &CheckVerdict::finding) > 0);
  json("document", verdict);
}

void store_decisions(Transaction& transaction, const SigningKey& key, const Decisions& decisions) {
  transaction.run("save_verdicts", {to_json(decisions.issued), to_json(decisions.unchanged)});
  Incidents incidents(transaction);
  std::vector<Link> links;
  for (const auto& issued : decisions.issued) {
    if (decisions.joins_incidents)
      incidents.add_verdict(issued.plan, issued.verdict, issued.revision);
    links.push_back({"verdict", issued.plan.run, issued.revision, issued.revision});
  }
  incidents.count_sealed_runs();
  seal(transaction, key, measure(transaction, std::move(links)));
}

}  // namespace canary
