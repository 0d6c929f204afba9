#pragma once

#include "common/evidence/signing.hpp"
#include "common/model/verdict/verdict.hpp"
#include "correlator/store/database.hpp"

// Stores what the judge has decided: verdicts, their incidents and their links in the hash chain.
// It runs on the transaction's thread.
namespace canary {

struct IssuedVerdict {
  Plan plan;
  int revision = 0;
  Verdict verdict;
  Coverage coverage;
  long new_false_negatives = 0;

  // As a row for the query `save_verdicts`.
  void fields(JsonFields& json);
};

struct Decisions {
  std::vector<IssuedVerdict> issued;
  std::vector<std::string> unchanged;  // the runs whose verdicts stand
  bool joins_incidents = true;
};

// It ends with seal(), so take no new lock afterwards.
void store_decisions(Transaction& transaction, const SigningKey& key, const Decisions& decisions);

}  // namespace canary
